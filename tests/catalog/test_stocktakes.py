from django.urls import reverse

from catalog.models import Copy, Stocktake
from catalog.stocktakes import Findings, record_scans, start_stocktake
from library.core.models import Branch
from tests import factories


def shelve(*call_numbers, **fields):
    for number in call_numbers:
        factories.copy(barcode=number, call_number=number, **fields)


def count(scanned, **scope):
    stocktake = start_stocktake(stocktake=Stocktake(branch=Branch.main(), **scope), actor=None)
    record_scans(stocktake=stocktake, barcodes=scanned.split(), actor=None)
    return Findings(stocktake)


def named(findings):
    return {Copy.objects.get(pk=copy_id).barcode: remark for copy_id, remark in findings.items()}


def test_missing_means_expected_on_these_shelves_and_not_scanned(library):
    shelve("799", "829.3", "800", "810", "830", location="Hall")
    shelve("811", location="Hall", status="on_loan")
    shelve("812", location="Store")
    findings = count("810", location="hall", first_call_number="800", last_call_number="829")
    shelve("813", location="Hall")  # bought since
    assert list(named(dict.fromkeys(findings.missing()))) == ["800", "829.3"]


def test_misplaced_copies_are_named_with_the_reason(library):
    shelve("100", "110", "120", "130", "140", "190", "900", location="Hall")
    shelve("111", location="Store")
    shelve("112", location="Hall", branch=Branch.objects.create(name="Annex"))
    scanned = "100 110 111 112 190 120 900 130 140"
    assert named(count(scanned, location="Hall", last_call_number="199").misplaced()) == {
        "111": "Belongs in another location",
        "112": "Belongs to another branch",
        "190": "Out of call-number order",
        "900": "Belongs on another shelf",
    }


def test_shelves_may_be_scanned_in_any_order(library):
    shelve("100", "110", "120", "500", "510", "520", "300", "310", "320")
    assert count("500 510 520 100 110 120 300 310 320").misplaced() == {}


def test_the_pages_list_what_the_catalogue_has_wrong(cataloguer):
    shelve("100", "110")
    shelve("120", status="missing")
    started = cataloguer.post(reverse("catalog:stocktakes"), {"branch": Branch.main().pk})
    report = cataloguer.post(started.url, {"barcodes": "100\n120\nSTRAY\n100"}, follow=True)
    assert "Missing (1)" in report.text and "STRAY" in report.text
    assert named(Findings(Stocktake.objects.get()).unexpected()) == {
        "120": "The catalogue says: Missing"
    }
