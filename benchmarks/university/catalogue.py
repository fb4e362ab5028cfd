"""A generated catalogue: topics of a hundred titles, each spliced from a dozen real neighbours.

Three topics in four are French, from Lausanne's records, and the rest Chinese, from Campus's
subjects. A smaller catalogue is the first topics of a larger one.
"""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from random import Random

from stdnum import ean

from benchmarks.libraries import rows_of
from benchmarks.searches import Book

TITLES_IN_A_TOPIC = 100
MODELS_IN_A_TOPIC = 12
AUTHORS_IN_A_TOPIC = 45
CLASSES = ["I", "I", "I", "F", "F", "H", "TP", "TP", "B", "C", "D", "G", "J", "K", "O", "Q", "R"]
SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡"
GIVEN = "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华文建国志红玉兰春海晓东林峰云宇"
ENDINGS = ["", "研究", "导论", "教程", "概论", "史", "十讲", "手册", "新编", "与实践", "论集"]
PRESSES = ["人民", "科学", "教育", "文学", "工业", "大学", "美术", "古籍"]


def generate_books(data: Path, topics: int) -> Iterator[Book]:
    """In the order of their topics."""
    french = [row for row in rows_of(data / "libraries/lausanne/books.csv") if row["subjects"]]
    chinese = {row["subjects"]: row for row in rows_of(data / "libraries/campus/books.csv")}
    shelves = {"fr": cycle(_neighbours(french)), "zh": cycle(_neighbours(list(chinese.values())))}
    names = [row["author"].split(";")[0].split(", ") for row in french]
    names = [name for name in names if len(name) == 2]
    for topic in range(topics):
        random, language = Random(topic), "fr" if topic % 4 else "zh"
        models = next(shelves[language])
        authors = [_author(language, names, random) for _ in range(AUTHORS_IN_A_TOPIC)]
        shelf_mark = f"{random.choice(CLASSES)}{random.randrange(10, 999)}"
        for number in range(topic * TITLES_IN_A_TOPIC, (topic + 1) * TITLES_IN_A_TOPIC):
            first, second = random.sample(models, 2)
            isbn = f"978{2 if language == 'fr' else 7}{number * 7919 % 10**8:08}"
            yield {
                "record_id": f"T{number:06}",
                "title": _spliced(language, first["title"], second["title"], random),
                "author": authors[int(len(authors) * random.random() ** 2)],
                "isbn": isbn + ean.calc_check_digit(isbn),
                "publisher": second.get("publisher", f"{random.choice(PRESSES)}出版社"),
                "language": language,
                "subjects": first["subjects"],
                "class_number": f"{shelf_mark}.{random.randrange(1, 10)}",
            }


def chinese_name(random: Random) -> str:
    return random.choice(SURNAMES) + "".join(random.sample(GIVEN, random.choice((1, 2, 2))))


def _neighbours(books: list[Book]) -> list[list[Book]]:
    books = sorted(books, key=lambda book: book["subjects"].casefold())
    starts = range(0, len(books) - MODELS_IN_A_TOPIC, MODELS_IN_A_TOPIC)
    groups = [books[start : start + MODELS_IN_A_TOPIC] for start in starts]
    Random(0).shuffle(groups)
    return groups


def _author(language: str, names: list[list[str]], random: Random) -> str:
    if language == "zh":
        return chinese_name(random)
    return f"{random.choice(names)[0]}, {random.choice(names)[1]}"


def _spliced(language: str, first: str, second: str, random: Random) -> str:
    if language == "zh":
        return first[:12] + random.choice(["", f"与{second[-4:]}"]) + random.choice(ENDINGS)
    start, end = first.rstrip(" /").split(), second.rstrip(" /").split()
    return " ".join(start[: random.randint(2, 6)] + end[-random.randint(1, 5) :])
