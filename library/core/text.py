"""Text as people mean it when they look for something."""

import re
import unicodedata
from functools import cache
from typing import Any

HAN = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0002ffff"
HAN_RUN = re.compile(f"[{HAN}]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
# Letters that Unicode does not treat as a plain letter with an accent.
_PLAIN_LETTERS = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})


def fold(text: str) -> str:
    """Lower case, without accents or full-width forms."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def simplified(text: str) -> str:
    """Each character alone, so that it is the same in a whole title and in a part of it."""
    return HAN_RUN.sub(lambda run: "".join(map(_simplified_character, run[0])), text)


@cache
def _simplified_character(character: str) -> str:
    return simplifier().convert(character)


@cache
def simplifier() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


def shortened(text: str, length: int) -> str:
    """As `truncatechars`, which is twenty times slower for looking at every character."""
    return text if len(text) <= length else f"{text[: length - 1]}…"


def canonical(identifier: str) -> str:
    """A card number, address or sign-in name, however it was typed. Accents still count."""
    return unicodedata.normalize("NFKC", identifier).strip().casefold()
