import random

import pytest
from pypinyin import lazy_pinyin
from pypinyin.constants import PHRASES_DICT, PINYIN_DICT

from catalog.search.pinyin import syllables_of
from library.core.text import HAN_RUN, simplifier


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        ("中国银行行长", ["zhong guo yin hang hang zhang"]),
        ("旅行, 2nd ed. 重庆", ["lv xing", "chong qing"]),
        ("銀行", ["yin hang"]),
        ("Dune", []),
    ],
)
def test_a_character_is_read_as_its_phrase_has_it(text, runs):
    assert [" ".join(run) for run in syllables_of(text)] == runs


def test_it_reads_the_dictionaries_as_pypinyin_does():
    entries = list(filter(HAN_RUN.fullmatch, [*PHRASES_DICT, *map(chr, PINYIN_DICT)]))
    for entry in [*entries[::500], entries[-1], *random.Random(0).sample(entries, 3000)]:
        assert syllables_of(entry) == [lazy_pinyin(simplifier().convert(entry), errors="ignore")]
