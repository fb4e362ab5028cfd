import re
from datetime import datetime, timedelta

import pytest
import time_machine
from django.core import mail
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from catalog.models import Title
from catalog.search import index_titles
from library.core import clock
from readers.models import Reader
from recommender.audience import Audience
from recommender.feedback import trials
from recommender.lists import suggestions_for
from recommender.models import Generation, ReaderList, Showing, ThemedShelf
from recommender.personal import opinions, shelves
from recommender.personal.digest import send_due_digests
from recommender.personal.preferences import change_preferences
from recommender.shelves.stocking import save_shelf
from tests import factories
from tests.circulation import town
from tests.recommender.learning.conftest import show, titles_for, work


def test_the_home_page_has_each_shelf_and_no_title_twice(campus, client_for):
    reader, client = campus.lawyer, client_for(campus.lawyer)
    today = factories.title("Torts", subjects="Law--Cases")
    theme = save_shelf(shelf=ThemedShelf(name="Green things", class_numbers="580"), actor=None)
    page = client.get("/")
    found = {shelf.name: shelf.suggestions for shelf in page.context["own_shelves"]}
    titles = [each.title for shelf in found.values() for each in shelf]
    assert [each.title for each in found["suggestions"]] == titles_for(reader)
    assert [each.title for each in found["new"]] == [today]
    assert len(titles) == len(set(titles)) == Showing.objects.count()
    assert "Green things" in page.text and page.context["has_a_history"]

    url = reverse("recommender:my_shelf", args=[theme.pk])
    first = client.get(url).context["suggestions"][0].title
    assert Showing.objects.filter(title=first, policy="shelf", place=1).exists()
    client.post(reverse("opinion", args=[first.pk]), {"dismissed": "true"})
    assert first not in [each.title for each in client.get(url).context["suggestions"]]


def test_side_shelves_follow_the_latest_loan_and_the_college(campus, monkeypatch):
    monkeypatch.setattr(shelves, "SHOWN", 0)  # or the main list would take all of a small field
    reader, (first, *_) = factories.reader(college="Botany"), campus.shelves["Music"]
    popular = campus.shelves["Botany"][1:4]
    for other in campus.readers["Botany"]:
        for title in popular:
            factories.past_loan(other, title)
    call_command("train")
    factories.past_loan(reader, first)
    found = {each.heading: each.suggestions for each in shelves.shelves_for(Audience([reader]))}
    because = found["Because you borrowed “Music a”"]
    assert all(re.fullmatch("Music .|.* a", each.title.title) for each in because)
    in_college = {each.title for each in found["Popular in your college"]}
    assert set(popular) <= in_college <= set(campus.shelves["Botany"])


def test_the_home_page_makes_few_queries_and_writes_only_the_first_time(
    campus, client_for, django_assert_max_num_queries
):
    client = client_for(campus.readers["Botany"][0])
    client.get("/")
    with django_assert_max_num_queries(36) as made:
        client.get("/")
    assert all(query["sql"].startswith("SELECT") for query in made)


def test_a_first_visit_asks_for_interests_and_uses_them_with_no_worker(campus, client_for):
    index_titles(Title.objects.all())
    client = client_for(reader := factories.reader(college="Law"))
    assert 'value="Botany"' in client.get("/").text
    too_many = client.post(reverse("interests"), {"typed": ",".join("abcdefghi")})
    assert "at most 8" in too_many.text
    chosen = {"ticked": ["Botany"], "typed": "music，zzzz"}
    page = client.post(reverse("interests"), chosen, follow=True)
    assert "nothing on zzzz" in page.text
    assert "interests_form" not in page.context
    leading = suggestions_for(reader, 6)
    assert leading[0].reason == "For your interest in “Botany”"
    of_interest = [each.title.subjects for each in leading if each.entry.interest]
    assert of_interest == ["Botany", "Music"] * 2


def test_turning_personalisation_off_takes_effect_at_once(campus, client_for):
    reader, client = campus.lawyer, client_for(campus.lawyer)
    theme = save_shelf(shelf=ThemedShelf(name="Statutes", class_numbers="340"), actor=None)
    client.get("/")
    client.post(reverse("preferences"), {"sent": ""})
    pages = client.get("/").text + client.get(reverse("recommender:my_shelf", args=[theme.pk])).text
    assert "Personal suggestions are off" in pages
    assert not re.search("Because you|your college|your subjects|Readers of", pages)
    town.lend(reader)
    work()
    call_command("train")
    assert not Showing.objects.exists() and not ReaderList.objects.filter(reader=reader).exists()
    assert Generation.objects.get().summary["readers"] == 20

    client.post(reverse("preferences"), {"personalised": "on"})
    work()
    assert titles_for(reader)[0].subjects == "Law" and show(reader)[7].entry.policy == "bandit"


def test_a_reader_saves_rates_and_dismisses_by_page_and_by_api(client_for, api_for):
    reader, title = factories.reader(), factories.title("Emma <b>", record_id="a/1")
    client, url = client_for(reader), reverse("opinion", args=[title.pk])

    def lists():
        pages = {n: client.get("/me/lists/", {"list": n}) for n in ("saved", "rated", "hidden")}
        return [name for name, page in pages.items() if "Emma &lt;b&gt;" in page.text]

    assert "Undo" in client.post(url, {"dismissed": "true"}, headers={"HX-Request": "true"}).text
    assert lists() == ["hidden"] and titles_for(reader) == []
    client.post(url, {"dismissed": "false"})
    assert titles_for(reader) == [title] and not reader.opinions.exists()
    client.post(url, {"saved": "true"})
    for wrong in ({}, {"stars": 6}, {"stars": "x"}):
        assert client.post(url, wrong).status_code == 400

    api, url = api_for(reader), "/api/v1/me/opinions/"
    said = {"record_id": "a/1", "title": "Emma <b>", "saved": True, "stars": 4, "dismissed": False}
    assert api.post(url, {"record_id": "a/1", "stars": 4}).json() == said
    assert api.get(url).json()["results"] == [said] and lists() == ["saved", "rated"]
    for wrong in ({"record_id": "none", "stars": 4}, {"record_id": "a/1", "stars": 6}):
        assert api.post(url, wrong).status_code == 400
    assert api_for(factories.reader()).get(url).json()["results"] == []


def test_the_history_sums_up_each_year(client_for):
    reader = factories.reader()
    for year, month, author in ((2024, 3, "Eliot"), (2024, 3, "Eliot"), (2024, 9, "Lem")) * 2:
        title = factories.title(author=author, subjects="Fiction--History")
        factories.past_loan(reader, title, datetime(year, month, 1, tzinfo=clock.zone()))
    factories.past_loan(reader, title, datetime(2025, 1, 1, tzinfo=clock.zone()))
    client = client_for(reader)
    assert client.get("/me/history/?year=x").context["summary"]["titles"] == 1
    summary = client.get("/me/history/?year=2024").context["summary"]
    assert (summary["titles"], summary["authors"], summary["busiest_month"].month) == (6, 2, 3)
    assert summary["favourite_authors"] == ["Eliot", "Lem"]
    assert summary["favourite_subjects"] == ["Fiction"]


def test_readers_like_you_shows_only_chosen_names_and_public_lists(client_for):
    me, open_one, private = (factories.reader(name=f"Real Name {n}") for n in range(3))
    common, saved, lent, secret = map(factories.title, ("Common", "Put by", "Lent", "Secret"))
    for reader in (me, open_one, private):
        opinions.rate(reader=reader, title=common, stars=5)
    opinions.set_saved(reader=open_one, title=saved, saved=True)
    opinions.rate(reader=private, title=secret, stars=5)
    factories.past_loan(open_one, lent)
    change_preferences(reader=private, actor=None, public_name="Shy")

    def seen_after(**chosen):
        client_for(open_one).post(reverse("preferences"), {"personalised": "on", **chosen})
        page = client_for(me).get(reverse("neighbours")).text
        return set(re.findall("Owl|Shy|Real Name|Common|Put by|Lent|Secret", page))

    assert seen_after(shares_liked="on") == set()  # refused: no name
    assert seen_after(shares_liked="on", public_name="Owl") == {"Owl", "Common"}
    assert seen_after(shares_saved="on", public_name="Owl") == {"Owl", "Put by"}
    assert seen_after(public_name="Owl") == set()


def test_the_digest_goes_weekly_to_those_who_asked_with_titles_not_yet_seen(library, settings):
    settings.MAIL_IS_SET_UP = True
    for number in range(16):
        factories.title(f"Book {number} & co")
    reader, _ = (factories.reader(email=f"{name}@example.org") for name in ("yes", "no"))
    change_preferences(reader=reader, actor=None, digest=True)
    assert [send_due_digests(), send_due_digests()] == [1, 0]
    with time_machine.travel(timezone.now() + timedelta(days=7)):
        town.run("send_digests")
    assert [letter.to for letter in mail.outbox] == [["yes@example.org"]] * 2
    first, second = (set(re.findall(r"Book \d+ & co", letter.body)) for letter in mail.outbox)
    assert len(first | second) == Showing.objects.count() == 16
    assert reverse("preferences") in mail.outbox[0].body


def test_an_administrator_sees_outcomes_and_runs_a_trial(campus, client_for):
    admin, url = client_for("admin"), reverse("recommender:outcomes")
    town.lend(campus.lawyer, factories.copy(show(campus.lawyer)[7].title))
    work()
    page = admin.get(url)
    assert page.context["in_all"] == (20, 1, 1)
    assert dict(page.context["policies"]) == {"Ranker": (18, 0, 0), "Bandit": (2, 1, 1)}
    assert [(g.readers, g.subjects[0] in campus.shelves) for g in page.context["groups"]] == [
        (21, True)
    ]

    assert admin.post(url, {"percent": 90}).context["form"].errors
    admin.post(url, {"percent": 50})
    assert "needs 30 readers" in admin.get(url).text
    for _ in range(130):
        factories.reader()
    trial = trials.running_trial()
    held_out = [each for each in Reader.objects.all() if trials.is_held_out(trial, each.pk)]
    served = list(Reader.objects.exclude(pk__in=[each.pk for each in held_out]))
    assert {each.entry.policy for each in show(held_out[0])} == {"general"}
    assert "general" not in {each.entry.policy for each in show(served[0])}
    for reader in (*served[:25], *held_out[:2]):
        factories.past_loan(reader, campus.shelves["Law"][-1], timezone.now())
    admin.post(url, {"end": ""})
    found = admin.get(url).context["comparison"]
    sides = [(25 / len(served), len(served)), (2 / len(held_out), len(held_out))]
    margin = 1.96 * sum(share * (1 - share) / (size - 1) for share, size in sides) ** 0.5
    gap = sides[0][0] - sides[1][0]
    assert (found.low, found.high) == pytest.approx((gap - margin, gap + margin), abs=1e-4)
    assert "general" not in {each.entry.policy for each in show(held_out[0])}
