import io
from datetime import UTC, datetime
from functools import partial

import openpyxl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from analytics.classes import class_path
from analytics.columns.packing import pack_stale_pages
from analytics.dashboards import DASHBOARDS
from tests import factories

FORMULA = '=HYPERLINK("x")<b>'


@pytest.fixture
def loan(library):
    reader, title = factories.reader(FORMULA, "本科"), factories.title(class_number="B84")
    return factories.past_loan(reader, title, datetime(2025, 5, 5, 15, tzinfo=UTC))


@pytest.mark.parametrize("role", ["admin", "analyst"])
def test_an_empty_library_says_so(client_for, role):
    client = client_for(role)
    for name in DASHBOARDS:
        assert 'class="empty"' in client.get(f"/staff/dashboard/{name}/").text


@pytest.mark.parametrize(
    "query",
    [
        {"from": "0001-01-01", "to": "0001-01-02", "on": "0001-01-01"},
        {"from": "9999-12-30", "to": "9999-12-31", "on": "9999-12-31"},
        {"from": "0001-01-01", "to": "9999-12-31", "class": "no such class"},
        {"from": "2020-01-01", "class": "b8", "reader_type": "本科"},
        {"to": "2025-05-05", "weeks": "52"},
        {"from": "soon", "college": "Nowhere", "weeks": "-1"},
    ],
)
def test_no_filter_breaks_a_page(client_for, loan, query):
    for client in (client_for("admin"), client_for("analyst")):
        for name in DASHBOARDS:
            assert client.get(f"/staff/dashboard/{name}/", query).status_code == 200


def test_filters_go_with_the_tabs_and_downloads(client_for, loan):
    page = client_for("admin").get("/staff/dashboard/colleges/?class=B8&from=").text
    assert 'href="/staff/dashboard/traffic/?class=B8"' in page
    assert 'href="/staff/reports/colleges.xlsx?class=B8"' in page
    assert 'href="?class=B84"' in page


def test_names_stay_text_and_figures_stay_numbers(client_for, loan):
    admin = client_for("admin")
    assert "<b>" not in admin.get("/staff/dashboard/colleges/").text
    assert "'=HYPERLINK" in admin.get("/staff/reports/colleges.csv").text
    book = openpyxl.load_workbook(io.BytesIO(admin.get("/staff/reports/colleges.xlsx").content))
    assert [(cell.value, cell.data_type) for cell in book.active[2][:2]] == [
        (FORMULA, "s"),
        (1, "n"),
    ]


def test_a_bad_download_names_its_cause(client_for):
    admin = client_for("admin")
    refused = admin.get("/staff/reports/colleges.csv?from=2025-02-02&to=2025-02-01")
    assert refused.status_code == 400 and "ends before it starts" in refused.text
    assert admin.get("/staff/reports/colleges.pdf").status_code == 404


@pytest.mark.parametrize(
    ("given", "path"),
    [
        (("B84-49", None, "Tea"), "B B8 B84"),
        (("", "TP311.13/22", ""), "T TP TP3"),
        (("", "823.914 ROW", ""), "800 820-829 823"),
        (("QA76.73 .P98", None, ""), "Q QA QA76"),
        (("I", None, ""), "I"),
        (("", "FIC ROW", "Tea -- Japan; Zen"), "Tea Tea--Japan"),
        (("", None, ""), ""),
    ],
)
def test_a_class_comes_from_a_number_or_else_a_subject(given, path):
    assert class_path(*given).split() == path.split()


def test_no_report_asks_more_of_the_database_for_more_loans_titles_or_colleges(client_for, api_for):
    client, api = client_for("admin"), api_for("admin")
    pages = [partial(client.get, f"/staff/dashboard/{name}/") for name in DASHBOARDS]
    pages.append(partial(api.get, "/api/v1/analytics/loans/?by=college"))

    def queries_after_lending(colleges):
        for college in colleges:
            factories.past_loan(factories.reader(college=college), factories.copy().title)
        pack_stale_pages()
        pages[0]()  # reads the changed pages
        for page in pages:
            with CaptureQueriesContext(connection) as made:
                assert page().status_code == 200
            yield sum('"core_library"' not in query["sql"] for query in made)

    few, many = list(queries_after_lending("A")), list(queries_after_lending("BCDEFGH"))
    assert many == few and max(many) <= 20
