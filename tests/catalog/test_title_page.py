from django.urls import reverse

from catalog.citations import bibtex, ris
from catalog.shelves import neighbours
from catalog.titles import withdraw_title
from circulation.services.checkouts import check_out
from library.core import clock
from tests import factories
from tests.catalog.books import book


def page(client, title):
    return client.get(reverse("title", args=[title.pk])).text


def test_the_page_gives_due_dates_and_never_the_borrower(
    library, client, django_assert_max_num_queries
):
    copies = [{"barcode": "OUT"}, {"barcode": "IN"}, {"barcode": "GONE", "status": "withdrawn"}]
    title = book("Emma", language="fre", copies=copies)
    reader = factories.reader(name="Harriet Smith")
    loan = check_out(reader=reader, copy=title.copies.get(barcode="OUT"), actor=None)
    with django_assert_max_num_queries(8):
        text = page(client, title)
    assert f"Due {clock.local(loan.due_at):%a %-d %b %Y}" in text
    assert "On the shelf" in text and "<dd>French</dd>" in text
    assert reverse("circulation:place_hold", args=[title.pk]) in text
    assert "GONE" not in text and "Harriet" not in text


def test_only_a_web_address_becomes_a_link(library, client):
    assert "Read online" in page(client, book("Emma", url="https://example.org/emma"))
    assert "javascript:" not in page(client, book("Emma", url="javascript:alert(1)"))


def test_the_shelf_runs_in_call_number_order(library, client):
    numbers = ["I25/1", "I247.57/1", "I247.5/10", "I247.5/2", "I247.5/2", "I3/1"]
    titles = [book(number, copies=[{"call_number": number}]) for number in numbers]
    withdraw_title(title=titles[0], actor=None)
    assert neighbours(titles[4], 3) == ([titles[3]], [titles[2], titles[1], titles[5]])
    shelf = client.get(reverse("catalog:shelf", args=[titles[4].pk])).text
    assert "I247.57/1" in shelf
    assert (
        f'href="{reverse("title", args=[titles[4].pk])}"' in shelf.split("<li aria-current")[1][:80]
    )


def test_citations_keep_awkward_text_as_text(library, client):
    title = book(
        "R&D at 100% {of\nC#} /",
        "Knuth, Donald, 1938-; Food and Drug Administration",
        year=1997,
        publisher="Wiley,",
        isbn="0-14-143951-3 (pbk.)",
    )
    assert bibtex(title).splitlines() == [
        f"@book{{knuth1997-{title.pk},",
        "  author = {Knuth, Donald and {Food and Drug Administration}},",
        r"  title = {{R\&D at 100\% \textbraceleft{}of C\#\textbraceright{}}},",
        "  publisher = {Wiley},",
        "  year = {1997},",
        "  isbn = {0141439513},",
        "}",
    ]
    assert ris(title).split("\r\n") == [
        "TY  - BOOK",
        "AU  - Knuth, Donald",
        "AU  - Food and Drug Administration",
        "TI  - R&D at 100% {of C#}",
        "PB  - Wiley",
        "PY  - 1997",
        "SN  - 0141439513",
        "ER  - ",
        "",
    ]
    assert client.get(reverse("catalog:citation", args=[title.pk, "bib"])).text == bibtex(title)


def test_a_hold_is_offered_until_the_reader_has_every_volume(client_for):
    title, reader = factories.title("Capital"), factories.reader()
    offer, client = reverse("circulation:place_hold", args=[title.pk]), client_for(reader)
    for copy in [factories.copy(title, volume=volume) for volume in "12"]:
        assert offer in page(client, title)
        check_out(reader=reader, copy=copy, actor=None)
    assert offer not in page(client, title)
    assert "You already have this on loan." in page(client, title)
    assert offer in page(client_for(factories.reader()), title)
