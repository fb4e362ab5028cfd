"""Pages whose time must not follow the size of the library.

SQLite keeps no statistics here, so it plans a query on a few rows as it would on millions.
"""

import re
from contextlib import closing

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from catalog.models import Title
from catalog.search import index_titles
from catalog.search.matching import Filters, matching_titles, term
from circulation.notices import delivery
from circulation.notices.raising import raise_notice
from circulation.services.losses import declare_lost
from library.core.models import Branch
from library.kiosk.suggestions import on_the_shelf
from tests import factories
from tests.circulation import town

LARGE = "circulation_loan|catalog_copy|readers_reader|core_auditentry"
PARTIAL_INDEXES = [
    index.name for model in apps.get_models() for index in model._meta.indexes if index.condition
]
on_sqlite = pytest.mark.only_on("sqlite")


def plan_of(action):
    sent = []

    def note(execute, sql, parameters, many, context):
        if sql.startswith("SELECT"):
            sent.append((sql, parameters))
        return execute(sql, parameters, many, context)

    with connection.execute_wrapper(note):
        action()
    with connection.cursor() as cursor:
        return [
            step
            for sql, parameters in sent
            for *_ids, step in cursor.execute(f"EXPLAIN QUERY PLAN {sql}", parameters).fetchall()
        ]


def tables_walked(plan):
    walks = (step for step in plan if re.match(rf"SCAN ({LARGE})\b", step))
    return [step for step in walks if step.split()[-1] not in PARTIAL_INDEXES]


@on_sqlite
def test_lists_and_records_walk_no_large_table(client_for, api_for):
    reader = factories.reader()
    factories.user_for(reader)
    declare_lost(loan=town.lend(reader), actor=None)
    browser, api = client_for("admin"), api_for("admin")
    pages = "circulation:lost circulation:claimed circulation:uses privacy:requests"
    calls = ["loans/", "loans/?state=overdue", "loans/?state=lost", "holds/to-clear/"]
    visits = [
        *((browser, reverse(name)) for name in pages.split()),
        *((browser, reverse(f"privacy:{n}", args=[reader.pk])) for n in ("reader_audit", "data")),
        *((api, f"/api/v1/{call}") for call in calls),
    ]
    answers, walked = [], {}
    for client, path in visits:
        plan = plan_of(lambda: answers.append(client.get(path).status_code))  # noqa: B023
        walked |= dict.fromkeys((path, step) for step in tables_walked(plan))
    assert set(answers) == {200}
    assert list(walked) == []


@on_sqlite
def test_queries_start_from_the_narrowest_index(client_for):
    reader, admin = factories.reader(college="Law", reader_type="Staff"), client_for("admin")
    for _ in range(4):
        factories.past_loan(factories.reader(), factories.copy().title)

    def steps(action, about):
        return [step for step in plan_of(action) if about in step]

    def get(name, *arguments):
        return lambda: admin.get(reverse(name, args=arguments))

    assert steps(lambda: on_the_shelf(reader, Branch.main()), "catalog_copy_branch_id") == []
    assert steps(get("circulation:receipt", reader.pk), "(local_date=") == []
    assert steps(get("year:moving_in"), "circulation_loan_reader_id") == []
    assert steps(Title.objects.catalogued().count, "SCAN U0") == []
    assert steps(get("readers:groups"), "college_id=?) LEFT-JOIN") == []


def test_the_letters_page_asks_no_more_for_many_letters(client_for):
    desk = client_for("desk")

    def queries_with_more_letters(count):
        for _ in range(count):
            raise_notice("due_soon", town.lend(factories.reader(college="Law")))
        while not delivery.deliver_for_a_while():
            pass
        with CaptureQueriesContext(connection) as captured:
            letters = desk.get(reverse("circulation:letters")).context["letters"]
        return len(letters), len(captured)

    (few, for_few), (many, for_many) = queries_with_more_letters(1), queries_with_more_letters(4)
    assert (few, many) == (1, 5)
    assert for_many <= for_few


@pytest.mark.only_on("postgresql")
@pytest.mark.parametrize(("chosen", "cost"), [("", "1.1"), ("-c random_page_cost=4", "4")])
def test_postgresql_compiles_no_query_and_expects_a_fast_disk_unless_told(db, chosen, cost):
    with closing(connection.copy()) as fresh:
        fresh.settings_dict["OPTIONS"]["options"] = chosen
        with fresh.cursor() as cursor:
            assert cursor.execute("SHOW jit").fetchone() == ("off",)
            assert cursor.execute("SHOW random_page_cost").fetchone() == (cost,)


@pytest.mark.only_on("postgresql")
def test_postgresql_asks_the_index_even_for_one_match(library):
    titles = Title.objects.bulk_create(Title(title=f"Walden {n}") for n in range(3000))
    index_titles(titles)
    with connection.cursor() as cursor:
        cursor.execute("SELECT gin_clean_pending_list('catalog_searchindex')")
        cursor.execute("ANALYZE catalog_searchentry")
        with CaptureQueriesContext(connection) as made:
            assert matching_titles(term("absent"), Filters(), 1) == []
        plan = cursor.execute(f"EXPLAIN {made[-1]['sql']}").fetchall()
    assert "catalog_searchindex" in str(plan)
