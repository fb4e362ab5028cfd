"""The one tokeniser, for titles and for what people type."""

import re

from library.core.text import HAN, fold, simplified

LONGEST_WORD = 40
AMPERSAND_SPOKEN = ["and", "et", "und"]

# Scripts that put no space between words: Chinese, Japanese and, within a phrase, Korean.
_UNSPACED = f"{HAN}\u3005\u3007\u3041-\u3096\u30a1-\u30fa\u30fc\uac00-\ud7a3"
_ENDING = r"(?:\+\+|(?<=\b[cfj])#)?"
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]+{_ENDING}")
_ASCII_WORD = re.compile(f"[a-z0-9]+{_ENDING}")  # the same, and quicker
_STARTS_UNSPACED = re.compile(f"[{_UNSPACED}]")
# Hebrew and Arabic vowel points, the soft hyphen, and the marks of library romanisation.
_SILENT = re.compile("[\u00ad\u02b9-\u02bf\u0591-\u05bd\u05bf-\u05c7\u064b-\u0655\ufe20-\ufe2f]")


def words_of(text: str) -> list[str]:
    """Folded words, in simplified characters. A run of Chinese is one word, however long."""
    text = fold(text)
    if not text.isascii():
        text = simplified(_SILENT.sub("", text))
    return [
        word if len(word) <= LONGEST_WORD or is_unspaced(word) else word[:LONGEST_WORD]
        for word in (_ASCII_WORD if text.isascii() else _WORD).findall(text)
    ]


def is_unspaced(word: str) -> bool:
    return not word.isascii() and bool(_STARTS_UNSPACED.match(word))


def pairs_in(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]
