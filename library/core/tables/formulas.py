"""Keeping exported text from running as a formula, in a way that reading undoes exactly."""

import re

# Where a cell starts, or would in a spreadsheet that divides at semicolons or tabs.
_START = r"(^|[;\t\r\n])"
# Apostrophes already there count too, or reading could not tell them from the added one.
_FORMULA = r"""(?=['"]*[=+\-@＝＋－＠])"""
_UNGUARDED = re.compile(_START + _FORMULA)
_GUARDED = re.compile(f"{_START}'{_FORMULA}")
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how other programs protect leading zeros


def guard(cell: str) -> str:
    if cell[:1].isalnum() and cell.isprintable() and ";" not in cell:  # nearly every cell
        return cell
    return _UNGUARDED.sub(r"\1'", cell) if _UNGUARDED.search(cell) else cell


def unguard(cell: str) -> str:
    kept = _KEPT_AS_TEXT.fullmatch(cell)
    return kept[1].strip() if kept else _GUARDED.sub(r"\1", cell)
