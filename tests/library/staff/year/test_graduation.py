from decimal import Decimal

from circulation.integrity import find_faults
from circulation.services import clearance
from circulation.services.losses import claim_returned, declare_lost
from readers.models import Reader
from readers.services import set_reader_active
from tests import factories
from tests.circulation import town
from tests.library.staff.year.pages import codes, confirm, post


def test_a_year_is_cleared_but_for_those_with_something_out_or_owed(
    at, usual, client_for, api_for, monkeypatch
):
    monkeypatch.setattr(clearance, "LEAVERS_AT_ONCE", 2)
    clear, paid_up, has_book, owes, claims = (
        factories.reader(name=f"<i>{n}</i>", campus_id=f"S{n}", entry_year=2023) for n in range(5)
    )
    staying, own_api = factories.reader(entry_year=2024), api_for(clear)
    wanted, late = town.lend(has_book), town.lend(owes)
    ready, next_in_line = town.hold(late.title, clear), town.hold(late.title, staying)
    kept_hold = town.hold(wanted.title, owes)
    declare_lost(loan=town.lend(paid_up), price=Decimal(9), actor=None)
    town.pay(paid_up, "9.00")
    claim_returned(loan=town.lend(claims), actor=None)
    at("2027-01-20")
    town.give_back(late)
    api, client = api_for("admin"), client_for("admin")

    assert post(api, "clearances/close/", entry_year=2023, preview=True).json() == {
        **{"preview": True, "clear": 2, "not_clear": 3, "closed": 0},
        **{"holds_to_cancel": 1, "out": 2, "owed": "2.00"},
    }
    assert not Reader.objects.filter(is_active=False)
    page = confirm(client, "/staff/graduation/", "close", entry_year=2023)

    assert wanted.title.title in page.text
    assert set(Reader.objects.filter(is_active=False)) == {clear, paid_up}
    states = [town.fresh(hold).state for hold in (ready, next_in_line, kept_hold)]
    assert states == ["cancelled", "waiting", "waiting"] and find_faults() == []
    assert own_api.get("/api/v1/me/loans/").status_code == 401
    printed = confirm(client, "/staff/graduation/", "certificates", entry_year=2023).text
    assert printed.count("account was closed") == 2 and "&lt;i&gt;0&lt;/i&gt;" in printed
    listed = api_for("desk").get("/api/v1/clearances/?entry_year=2023").json()["results"]
    assert [(row["clear"], row["out"], row["owed"]) for row in listed] == [
        *[(True, 0, "0.00")] * 2,
        *[(False, 1, "1.00"), (False, 0, "1.00"), (False, 1, "0.00")],
    ]


def test_one_reader_is_cleared_and_the_certificate_lapses_if_they_come_back(client_for, api_for):
    reader, api, client = factories.reader(campus_id="S1"), api_for("desk"), client_for("desk")
    loan, certificate = town.lend(reader), f"/staff/readers/{reader.pk}/certificate/"
    assert codes(post(api, f"readers/{reader.pk}/clearance/")) == ["still_out"]
    assert loan.title.title in client.get(certificate, follow=True).text
    town.give_back(loan)

    client.post(f"/staff/readers/{reader.pk}/clearance/", {"step": "close"})
    answer = post(api, "clearances/look-up/", campus_id="s1").json()
    assert post(api, f"readers/{reader.pk}/clearance/").json() == answer
    assert f"Certificate {answer['certificate']:06}" in client.get(certificate).text

    set_reader_active(reader=town.fresh(reader), active=True, actor=None)
    assert post(api, "clearances/look-up/", campus_id="S1").json()["certificate"] is None
    assert codes(post(api, "clearances/look-up/", campus_id="S2")) == ["unknown_campus_id"]
    factories.reader(campus_id="S1")
    assert codes(post(api, "clearances/look-up/", campus_id="S1")) == ["shared_campus_id"]
