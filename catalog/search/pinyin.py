"""How Chinese is read, by pypinyin's dictionaries.

Importing pypinyin itself would cost each web process 55 MB, for tones and rare readings that an
index has no use for.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from typing import Any

from library.core.text import HAN_RUN, fold, simplifier

END_OF_HAN = 0x34000  # as a code point

_UMLAUTS = str.maketrans(dict.fromkeys("üǖǘǚǜ", "v"))  # as it is typed
_ENTRY = re.compile(rb'"([^"]+)":\s*("[^"]*"|\[.*?\]\s*\])', re.DOTALL)


def syllables_of(text: str) -> list[list[str]]:
    """The toneless pinyin of each run of Chinese in the text."""
    return [list(_syllables(simplifier().convert(run))) for run in HAN_RUN.findall(text)]


def _syllables(run: str) -> Iterator[str]:
    """By the longest phrases, which say how 行 is read in 银行."""
    (phrases, longest), start = _phrases(), 0
    while start < len(run):
        phrase = run[start : start + longest.get(run[start], 1)]
        while len(phrase) > 1 and phrase not in phrases:
            phrase = phrase[:-1]
        yield from phrases.get(phrase) or _one_by_one(phrase)
        start += len(phrase)


def _one_by_one(phrase: str) -> tuple[str, ...]:
    readings = _characters()
    return tuple(filter(None, [readings[ord(character)] for character in phrase]))


@cache
def _characters() -> list[str]:
    """By code point, each one's commonest reading."""
    readings = [""] * END_OF_HAN
    for code_point, toned in _entries("pinyin_dict.json"):
        readings[int(code_point)] = _toneless(toned.partition(",")[0])
    return readings


@cache
def _phrases() -> tuple[dict[str, tuple[str, ...]], dict[str, int]]:
    """Each phrase with its reading, if that is unusual, and the longest that a character begins."""
    readings: dict[str, tuple[str, ...]] = {}
    longest: dict[str, int] = {}
    for phrase, toned in _entries("phrases_dict.json"):
        reading = tuple(_toneless(choices[0]) for choices in toned)
        readings[phrase] = () if reading == _one_by_one(phrase) else reading
        longest[phrase[0]] = max(len(phrase), longest.get(phrase[0], 0))
    return readings, longest


@cache
def _toneless(syllable: str) -> str:
    return fold(syllable.translate(_UMLAUTS))


def _entries(name: str) -> Iterator[tuple[str, Any]]:
    """One at a time, since the whole file takes 40 MB once parsed."""
    text = distribution("pypinyin").locate_file(f"pypinyin/{name}").read_bytes()  # type: ignore[attr-defined]
    for entry in _ENTRY.finditer(text):
        yield entry[1].decode(), json.loads(entry[2].decode())
