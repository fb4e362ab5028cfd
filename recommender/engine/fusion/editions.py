"""Which titles are editions of one work, and which are volumes of one set."""

import re
from functools import lru_cache

from library.core.text import HAN, fold

_WORD = re.compile(rf"[{HAN}]+|[^\W_{HAN}]+[+#]*")
_EDITION = re.compile(
    r"(?:原书)?第 ?[\d一二三四五六七八九十]+ ?版|修订[版本]"
    r"|\b(?:\d+(?:st|nd|rd|th|e|ème|\.)|second|third|revised) (?:[eé]d(?:ition)?|aufl(?:age)?)\b",
    re.IGNORECASE,
)
# Not a year, and not the 19 of "19th century".
_NUMBER = re.compile(
    r"\b[0-9]{1,3}\b|(?<=第)[一二三四五六七八九十](?=[卷册部辑])|(?<= )[上中下](?=[卷册]?$)"
)
_PLACES = {sign: place for place, sign in enumerate("一二三四五六七八九十", 1)}
_PLACES |= {"上": 1, "中": 2, "下": 3}


def words_of(text: str) -> list[str]:
    """A run of Chinese is one word."""
    return _WORD.findall(fold(text))


@lru_cache(maxsize=2**12)
def authors_of(author: str) -> list[str]:
    """Each name without its dates, in whichever order its parts were written."""
    names = (
        " ".join(sorted(word for word in words_of(name) if not word.isdigit()))
        for name in re.split("[;；]", author)
    )
    return list(filter(None, names))


def work_of(title: str, author: str, volume: str) -> str:
    """What a work's editions share. It is empty, and matches nothing, without an author."""
    authors, name = authors_of(author), _plain(title)
    if not authors or not name:
        return ""
    return "|".join([name, authors[0], *words_of(volume)])


def place_in_set(title: str, author: str, volume: str) -> tuple[str, int]:
    """What a set's volumes share, and this one's number; the first often has none."""
    name = " ".join([_plain(title), *words_of(volume)])
    stem, place = name, 1
    if number := _NUMBER.search(name, 1):
        stem, place = name[: number.start()], _PLACES.get(number[0]) or int(number[0])
    stem = re.sub(r"(?:\b(?:v|vol|volume|t|tome|book|part|band|bd) |第)$", "", stem).strip()
    return "|".join([stem, *authors_of(author)[:1]]), place


@lru_cache(maxsize=16)
def _plain(title: str) -> str:
    return " ".join(words_of(_EDITION.sub(" ", title)))
