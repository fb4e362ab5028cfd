import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from catalog.models import Title
from catalog.titles import add_title, withdraw_title
from readers.models import Reader
from recommender.models import RelatedTitles
from recommender.related.showing import related_to
from recommender.related.storing import store_related_titles
from recommender.snapshot import read_library, read_titles
from tests import factories


def catalogued(title, author="", subjects="", **fields):
    return add_title(
        title=Title(title=title, author=author, subjects=subjects, **fields), actor=None
    )


def overnight():
    library = read_library(read_titles(), Reader.objects.all(), timezone.now())
    store_related_titles(library, lambda step: None)


def lend(titles, readers, times=1, **fields):
    for _ in range(readers):
        reader = factories.reader(**fields)
        for title in titles * times:
            factories.past_loan(reader, title)


@pytest.fixture
def books(library):
    return {
        "emma": catalogued("Emma", "Austen, Jane", "Courtship--England"),
        "emma again": catalogued("Emma /", "Jane Austen", "Courtship--England"),
        "persuasion": catalogued("Persuasion", "Austen, Jane", "Courtship--England"),
        "persuasion again": catalogued("Persuasion", "Austen, Jane", "Courtship--England"),
        "algebra": catalogued("Linear algebra", "Lang, Serge", "Mathematics"),
        "calculus": catalogued("Calculus", "Spivak, Michael", "Mathematics"),
    }


def test_similar_titles_hold_one_edition_of_each_other_work(books, django_assert_num_queries):
    lend([books["persuasion again"]], readers=1)
    overnight()

    with django_assert_num_queries(4):
        assert related_to(books["emma"]).similar == [books["persuasion again"]]
    assert related_to(books["algebra"]).similar == [books["calculus"]]


def test_also_borrowed_takes_five_distinct_readers(books):
    pair = [books["algebra"], books["persuasion"]]
    lend(pair, readers=4, times=3)
    lend(pair[:1], readers=3)
    lend(pair[1:], readers=3)
    overnight()
    assert related_to(books["algebra"]).also_borrowed == []

    lend(pair, readers=1)
    overnight()
    assert related_to(books["algebra"]).also_borrowed == [books["persuasion"]]


def test_another_edition_is_not_also_borrowed(books):
    lend([books["emma"], books["emma again"]], readers=5)
    overnight()

    assert related_to(books["emma"]).also_borrowed == []
    assert related_to(books["emma again"]).also_borrowed == []


def test_training_fills_the_page_and_a_withdrawal_counts_at_once(books, client):
    lend([books["algebra"], books["emma"]], readers=5)
    lend([books["algebra"], books["persuasion"]], readers=4)
    lend([books["algebra"], books["persuasion"]], readers=1, keeps_history=False)
    call_command("train")
    address = reverse("title", args=[books["algebra"].pk])

    page = client.get(address)
    assert page.context["related"] == ([books["calculus"]], [books["emma"]])
    assert "Readers also borrowed" in page.text

    withdraw_title(title=books["emma"], actor=None)
    assert "Readers also borrowed" not in client.get(address).text


def test_a_title_added_since_training_finds_its_like_in_the_index(books):
    chinese = catalogued("数据结构与算法", class_number="TP311.12")
    overnight()

    edition = catalogued("Emma", "Austen, Jane, 1775-1817", "Courtship--England")

    assert related_to(edition).similar == [books["persuasion"]]
    assert related_to(catalogued("数据结构教程", class_number="TP311.1")).similar == [chinese]
    assert related_to(catalogued("?")) == ([], [])


def test_a_title_that_is_gone_drops_out_and_then_loses_its_row(books):
    overnight()
    books["calculus"].delete()
    books["emma again"].delete()

    assert related_to(books["algebra"]).similar == []
    overnight()
    assert RelatedTitles.objects.count() == Title.objects.count() == 4
