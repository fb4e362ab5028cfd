import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from catalog.merging import merge_titles
from catalog.titles import withdraw_title
from library.core.models import AuditEntry
from recommender.models import ThemedShelf
from recommender.shelves.ranking import shelf_for
from recommender.shelves.stocking import save_shelf
from recommender.shelves.themes import PRESETS, Theme
from tests import factories
from tests.recommender.test_related_titles import catalogued, lend, overnight

ADD = reverse("recommender:add_shelf")
(PRESET,) = PRESETS


def shelf_of(**fields):
    return save_shelf(shelf=ThemedShelf(name="A shelf", **fields), actor=None)


def titles_on(shelf, reader):
    return [suggestion.title for suggestion in shelf_for(reader, shelf)]


@pytest.mark.parametrize(
    ("typed", "inside", "outside"),
    [
        ("51， qa", ["512.5", "QA 76.9"], ["521", "Q1", ""]),
        ("510 - 515", ["510", "515.3"], ["516", "509"]),
        ("Ｄ３３／３７、B-4", ["D33/37", "D35", "d371.2", "B-49"], ["D38", "B4"]),
        (PRESETS[PRESET]["class_numbers"], ["A81", "B84", "D771", "DF4"], ["E0", "G6", "C8"]),
    ],
)
def test_class_numbers_match_by_their_beginning(typed, inside, outside):
    theme = Theme(ThemedShelf(class_numbers=typed))

    assert [number for number in inside + outside if theme.describes(number, "")] == inside


def test_subjects_match_by_whole_words_whatever_the_accents_or_script():
    theme = Theme(ThemedShelf(subjects="art\r\nEconomie politique\n哲學"))
    inside = ["Music; Art--History", "Économie politique--Suisse", "欧洲哲学史"]
    outside = ["Earth sciences", "Économie; Politique", "哲理", ""]

    assert [each for each in inside + outside if theme.describes("", each)] == inside


def test_a_cataloguer_adds_the_preset_and_readers_have_it_at_once(client_for, api_for):
    capital, by_copy = catalogued("Capital", class_number="A123"), catalogued("Ethics")
    factories.copy(by_copy, call_number="B82/15")
    catalogued("Tanks", class_number="E923")
    cataloguer, reader = client_for("cataloguer"), factories.reader()

    offered = cataloguer.get(ADD, {"preset": PRESET}).context["form"].initial
    cataloguer.post(ADD, {name: str(offered[name]) for name in PRESETS[PRESET]})

    api = api_for(reader)
    (shelf,) = api.get("/api/v1/me/shelves/").json()["results"]
    found = api.get(shelf["url"]).json()["results"]
    assert [each["record_id"] for each in found] == [by_copy.record_id, capital.record_id]
    assert AuditEntry.objects.filter(action="shelf.added").count() == 1
    portal, address = client_for(reader), reverse("recommender:my_shelf", args=[shelf["id"]])
    assert address in portal.get("/").text
    assert "Capital" in portal.get(address).text
    assert "Capital" in portal.get(address, headers={"HX-Request": "true"}).text


@pytest.mark.parametrize(
    ("typed", "message"),
    [(" , ", "at least one"), ("D37/33", "D37/33 is not a range"), ("D33/7", "not a range")],
)
def test_a_shelf_that_cannot_be_meant_is_refused(client_for, typed, message):
    assert message in client_for("admin").post(ADD, {"name": "X", "class_numbers": typed}).text
    assert not ThemedShelf.objects.exists()


def test_a_change_or_deletion_counts_at_once(client_for):
    law, art = catalogued("Torts", class_number="346"), catalogued("Giotto", subjects="Art")
    shelf, reader, admin = shelf_of(class_numbers="34"), factories.reader(), client_for("admin")
    address = reverse("recommender:edit_shelf", args=[shelf.pk])
    assert titles_on(shelf, reader) == [law]

    admin.post(address, {"name": "Art", "subjects": "art"})
    assert titles_on(ThemedShelf.objects.get(), reader) == [art]

    admin.post(address, {"delete": ""})
    assert not ThemedShelf.objects.exists()


def test_each_reader_has_an_order_and_reasons_of_their_own(library):
    logic = catalogued("Modal logic", subjects="Logic; Philosophy")
    ethics = catalogued("Medical ethics", subjects="Ethics; Philosophy")
    plato, kant = (catalogued(name, subjects="Philosophy") for name in ("Republic", "Critique"))
    circuits, novel = catalogued("Logic circuits", subjects="Logic"), catalogued("Middlemarch")
    lend([plato], readers=5, college="Classics")
    lend([novel, kant], readers=6)
    lend([ethics], readers=4, times=3, college="Medicine")
    overnight()
    shelf, engineer, novelist = shelf_of(subjects="philosophy"), *(factories.reader() for _ in "12")
    factories.past_loan(engineer, circuits)
    factories.past_loan(novelist, novel)

    assert shelf_for(engineer, shelf)[0][:2] == (logic, "Because you borrowed “Logic circuits”")
    assert shelf_for(novelist, shelf)[0][:2] == (
        kant,
        "Readers of “Middlemarch” also borrowed this",
    )
    classicist, medic = (factories.reader(college=name) for name in ("Classics", "Medicine"))
    assert shelf_for(classicist, shelf)[0][:2] == (plato, "Popular in your college")
    assert [suggestion[:2] for suggestion in shelf_for(medic, shelf)] == [
        (kant, "Popular in the library"),
        (plato, "Popular in the library"),
        (ethics, "From the catalogue"),
        (logic, "From the catalogue"),
    ]


def test_a_shelf_shows_nothing_had_withdrawn_or_in_a_second_edition(library):
    had, _, withdrawn, *editions = (
        catalogued(name, "Plato", class_number="184")
        for name in ("Republic", "Republic", "Laws", "Meno", "Meno")
    )
    shelf, reader = shelf_of(class_numbers="18"), factories.reader()
    factories.past_loan(reader, had)
    withdraw_title(title=withdrawn, actor=None)

    assert titles_on(shelf, reader) == editions[1:]


def test_the_night_restocks_a_shelf_and_a_merge_breaks_nothing(library):
    shelf, reader = shelf_of(subjects="Logic"), factories.reader()
    kept, merged, had = (catalogued(f"Logic {n}", subjects="Logic") for n in "ABC")
    catalogued("Middlemarch")
    factories.past_loan(reader, had)
    call_command("train")
    assert ThemedShelf.objects.get().title_count == 3

    merge_titles(kept=kept, merged=merged, actor=None)

    assert titles_on(shelf, reader) == [kept]


def test_stocking_a_shelf_does_not_walk_every_readers_loans(library):
    for number in range(100):
        factories.title(class_number=f"B{number}")
    with CaptureQueriesContext(connection) as queries:
        shelf_of(class_numbers="B")

    counts = [query["sql"] for query in queries if "COUNT(DISTINCT" in query["sql"]]
    assert len(counts) == 2
    if connection.vendor == "sqlite":  # which has no statistics, so plans alike at any size
        for count in counts:
            plan = connection.connection.execute(f"EXPLAIN QUERY PLAN {count}").fetchall()
            assert "(title_id=?)" in plan[0][-1]
