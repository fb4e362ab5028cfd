import sys
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import transaction
from django.db.models import F

from circulation.cash import CashReport
from circulation.locks import lock_reader
from circulation.models import Hold, LedgerEntry, Loan, Machine
from circulation.services.payments import charge
from library.core import clock
from library.core.models import AuditEntry
from readers.cards import stop_card
from readers.services import set_reader_active
from tests import factories
from tests.circulation import town
from tests.installation import wait_until
from tests.library.accounts.traces import everything_stored
from tests.self_service.machines import PIN, SelfCheck, machine, reader_with_pin


def owing(amount, **fields):
    reader = factories.reader(**fields)
    charge(reader=reader, amount=Decimal(amount), reason="A new card", actor=None)
    return reader


def age(days):
    ago = timedelta(days)
    Loan.objects.update(borrowed_at=F("borrowed_at") - ago, due_at=F("due_at") - ago)


def test_a_visit_from_status_to_the_end_of_the_session(check, terminal):
    reader = factories.reader(name="王小明")
    copy = factories.copy(factories.title("红楼梦 | AHnever\r\nvol. 1"), call_number="I242")
    check.patron = reader.card_number

    status = check.ask("sc_status")
    assert (status["OnlineStatus"], status["OfflineOk"], status["ProtocolVersion"]) == (
        "Y",
        "N",
        "2.00",
    )
    assert status["BX"] == ["YYYNYYYYYYYNNYYY"]
    patron = check.ask("patron_status")
    assert (patron["PatronStatus"], patron["AE"], patron["BL"]) == (" " * 14, ["王小明"], ["Y"])
    assert check.ask("item_information", copy.barcode)["CirculationStatus"] == "03"

    lent = check.ask("checkout", copy.barcode)
    loan = Loan.objects.get(reader=reader, copy=copy)
    assert (lent["Ok"], lent["RenewalOk"], lent["Desensitize"], lent["AY"]) == (
        "1",
        "N",
        "Y",
        ["4"],
    )
    assert lent["AJ"] == ["红楼梦 / AHnever vol. 1"]
    assert lent["AH"] == [f"{clock.local(loan.due_at):%Y%m%d    %H%M%S}"]
    assert AuditEntry.objects.get(action="loan.opened").actor == terminal.account
    assert check.ask("item_information", copy.barcode)["CirculationStatus"] == "04"

    town.lend(reader)
    listed = check.ask("patron_information", "charged", "1", "1")
    assert (listed["ChargedItemsCount"], listed["AU"]) == ("0002", [copy.barcode])
    assert check.ask("renew", copy.barcode)["Ok"] == "1"
    assert check.ask("renew", titleIdentifier=copy.title.record_id)["Ok"] == "1"
    every = check.ask("renew_all")
    assert (every["RenewedItems"], every["UnrenewedItems"], every["BN"]) == (
        "0001",
        "0001",
        [copy.barcode],
    )

    back = check.ask("checkin", copy.barcode)
    assert (back["Ok"], back["Resensitize"], back["Alert"], back["CS"]) == ("1", "Y", "N", ["I242"])
    assert town.fresh(loan).state == "returned"
    assert check.ask("end_patron_session")["EndSession"] == "Y"


def test_refusals_are_the_desks_and_leave_the_security_tag_on(check):
    blocked, theirs, copy = factories.reader(blocked=True), town.lend(), factories.copy()
    stopped = stop_card(reader=factories.reader(), actor=None)
    for card, barcode, why, status in [
        (blocked.card_number, copy.barcode, "blocked", "YYYY "),
        (stopped.card_number, copy.barcode, "stopped", "YYYYY"),
        ("nobody", copy.barcode, "No reader", "YYYY "),
        (factories.reader().card_number, theirs.copy.barcode, "not been returned", "     "),
        (factories.reader().card_number, "nothing", "not known", "     "),
    ]:
        check.patron = card
        answer = check.ask("checkout", barcode, scRenewalPolicy="Y")
        assert (answer["Ok"], answer["Desensitize"]) == ("0", "N") and why in answer["AF"][0]
        assert check.ask("patron_status")["PatronStatus"][:5] == status
    assert check.ask("renew", theirs.copy.barcode, thirdPartyAllowed="Y")["Ok"] == "0"
    assert check.ask("checkin", "nothing")["Ok"] == "0"
    assert check.ask("item_status_update", copy.barcode)["ItemPropertiesOk"] == "0"
    assert list(Loan.objects.values_list("pk", "renewals")) == [(theirs.pk, 0)]


def test_a_checkout_renews_only_an_older_loan_and_only_if_the_machine_says_so(check):
    loan = town.lend()
    check.patron, barcode = loan.reader.card_number, loan.copy.barcode
    assert check.ask("checkout", barcode, scRenewalPolicy="Y")["Ok"] == "1"
    age(1)
    assert check.ask("checkout", barcode)["Ok"] == "0"
    assert town.fresh(loan).renewals == 0
    for _ in range(2):  # laid on the pad twice
        assert check.ask("checkout", barcode, scRenewalPolicy="Y")["RenewalOk"] == "Y"
    assert town.fresh(loan).renewals == 1


def test_a_deactivated_readers_card_is_not_valid_and_opens_nothing(check):
    loan = town.lend(reader := reader_with_pin(name="Ada Byron"))
    set_reader_active(reader=reader, active=False, actor=None)
    check.patron, check.patronpwd = reader.card_number, PIN
    answer = check.ask("patron_information", "charged")
    assert (answer["BL"], answer["CQ"], answer["AE"]) == (["N"], ["N"], [""])
    assert loan.copy.barcode not in check.last_response


def test_a_payment_sent_again_after_the_card_was_stopped_is_still_accepted(check, terminal):
    check.patron = (reader := owing("5.00")).card_number
    payment = check.sip_fee_paid_request(1, 0, "1.00")
    first = check.get_response(payment)
    stop_card(reader=reader, actor=None)
    assert SelfCheck(check.hostPort).log_in(terminal).get_response(payment) == first
    assert check.ask("fee_paid", 1, 0, "2.00")["PaymentAccepted"] == "N"
    assert town.owed(reader) == "4.00"


def test_returns_are_made_at_the_terminals_branch_and_tell_a_sorter_where_to(serve):
    east = town.branch("East")
    check = SelfCheck(serve()).log_in(machine(branch=east))
    here, there, home = (town.lend().copy for _ in range(3))
    town.hold(here.title, pickup_branch=east)
    town.hold(there.title)
    answers = [check.ask("checkin", copy.barcode) for copy in (here, there, home)]
    assert [(each["Alert"], each["CV"], each.get("CT")) for each in answers] == [
        ("Y", ["01"], None),
        ("Y", ["02"], ["Main"]),
        ("Y", ["04"], ["Main"]),
    ]

    check.patron = factories.reader().card_number
    check.ask("checkout", barcode := factories.copy().barcode)
    age(5)
    loan = Loan.objects.get(copy__barcode=barcode, branch=east)
    check.get_response(
        f"09Y{'':18}{loan.borrowed_at + timedelta(1):%Y%m%d   Z%H%M%S}AB{barcode}|\r"
    )
    assert town.fresh(loan).returned_at == (loan.borrowed_at + timedelta(1)).replace(microsecond=0)


def test_holds_are_placed_changed_listed_and_cancelled(check):
    copy, east = town.lend().copy, town.branch("East")
    town.hold(copy.title)
    check.patron = (reader := factories.reader()).card_number

    assert check.ask("hold", "+", itemIdentifier=copy.barcode)["Ok"] == "1"
    assert "|BR2|BSMain|" in check.last_response
    assert check.ask("hold", "+", itemIdentifier=copy.barcode)["Ok"] == "0"
    assert check.ask("patron_information", "unavail")["CD"] == [copy.barcode]
    assert check.ask("hold", "*", itemIdentifier=copy.barcode, pickupLocation="Mars")["Ok"] == "0"
    check.ask("hold", "*", 4_000_000_000, itemIdentifier=copy.barcode, pickupLocation="east")
    hold = reader.holds.get()
    assert (hold.pickup_branch, hold.not_needed_after.year) == (east, 2096)
    assert check.ask("hold", "-", titleIdentifier=copy.title.record_id)["Ok"] == "1"
    assert [hold.reader == reader for hold in Hold.objects.active()] == [False]


def test_payments_reach_the_ledger_and_the_cash_report(check, library):
    library.currency = "EUR"
    library.save()
    check.patron = (reader := owing("5.00")).card_number
    account = check.ask("patron_information", "fine")
    bill = account["AV"][0].split()[0]
    assert (account["BV"], account["BH"]) == (["5.00"], ["EUR"])

    for amount, options in [
        ("5.01", {}),
        ("-1", {}),
        ("1.005", {}),
        ("1", {"currencyType": "USD"}),
        ("1", {"feeIdentifier": owing("1").bills.get().pk}),
    ]:
        assert check.ask("fee_paid", 1, 0, amount, **options)["PaymentAccepted"] == "N"
    assert check.ask("fee_paid", 1, 2, "1,5", bill)["PaymentAccepted"] == "Y"
    assert town.owed(reader) == "3.50"
    [till] = CashReport(clock.today(), None).takings
    assert (till.staff, till.method, till.paid) == ("Lobby", "card", Decimal("1.50"))


def test_a_terminal_set_to_ask_for_the_pin_does_and_tells_nothing_without_it(
    check, terminal, caplog
):
    reader, copy = reader_with_pin(name="Ada Byron"), factories.copy()
    check.patron, check.patronpwd = reader.card_number, "8264"
    assert check.ask("patron_status")["CQ"] == ["N"]
    Machine.objects.update(asks_for_pin=True)

    assert check.ask("checkout", copy.barcode)["Ok"] == "0"
    check.patronpwd = ""
    unproved = check.ask("patron_information", "charged")
    assert (unproved["BL"], unproved["CQ"], unproved["AE"]) == (["Y"], ["N"], [""])
    check.patronpwd = PIN
    assert check.ask("patron_status")["CQ"] == ["Y"]
    assert check.ask("checkout", copy.barcode)["Ok"] == "1"

    for check.patronpwd in ["8264"] * 5 + [PIN]:
        answer = check.ask("renew", copy.barcode)
    assert "Too many wrong PINs" in answer["AF"][0]
    check.ask("login", terminal.name, terminal.secret + "X")
    traces = everything_stored() + caplog.text.lower()
    assert not any(
        each.lower() in traces for each in (reader.card_number, f"'{PIN}'", terminal.secret)
    )


def test_a_message_sent_twice_is_done_once_even_after_a_restart(check, serve, terminal):
    reader, copy = owing("5.00"), factories.copy()
    check.patron = reader.card_number
    messages = [
        check.sip_checkout_request(copy.barcode),
        check.sip_renew_request(copy.barcode),
        check.sip_renew_all_request(),
        check.sip_fee_paid_request(1, 0, "1.00"),
    ]
    town.default_rule(max_renewals=9)
    answers = []
    for message in messages:
        answers.append(check.get_response(message))
        assert check.get_response(message) == answers[-1]
        assert check.get_response(check.sip_sc_resend_request()) == answers[-1]
    redated = messages[-1][:2] + "20300101    000000" + messages[-1][20:-5]
    assert check.get_response(f"{redated}{check._crc_calc(redated)}\r") == answers[-1]
    for port in (check.hostPort, serve()):
        again = SelfCheck(port).log_in(terminal)
        assert [again.get_response(message) for message in messages] == answers

    assert (Loan.objects.get().renewals, town.owed(reader)) == (2, "4.00")
    for _ in range(2):  # a new sequence number, but the same number from the payment device
        assert check.ask("fee_paid", 1, 2, "1.00", transactionId="T7")["PaymentAccepted"] == "Y"
    assert town.owed(reader) == "3.00"


def test_twins_on_two_connections_at_once_pay_once(check, terminal):
    check.patron = (reader := owing("5.00")).card_number
    twins = [SelfCheck(check.hostPort).log_in(terminal) for _ in range(4)]
    message = check.sip_fee_paid_request(1, 0, "1.00").encode()
    for twin in twins:
        twin._socket.sendall(message)
    assert {twin._socket.recv(999)[:3] for twin in twins} == {b"38Y"}
    assert town.owed(reader) == "4.00"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells of a hang-up at once")
def test_a_payment_that_its_machine_gave_up_on_is_taken_once_when_resent_with_a_new_date(
    check, terminal, caplog
):
    check.patron = (reader := owing("5.00")).card_number

    def pay_at(time):
        again = SelfCheck(check.hostPort).log_in(terminal)
        again.patron, again._datestamp = reader.card_number, lambda *_: f"20270104    {time}"
        return again.ask("fee_paid", 1, 0, "1.00")["PaymentAccepted"]

    with transaction.atomic():
        lock_reader(reader)  # the server is kept waiting for longer than the machine will wait
        check._socket.sendall(check.sip_fee_paid_request(1, 0, "1.00").encode())
        check._socket.close()
    assert pay_at("120030") == "Y"
    wait_until(lambda: "undone" in caplog.text, 30)
    assert town.owed(reader) == "4.00"
    assert (pay_at("120040"), town.owed(reader)) == ("Y", "3.00")  # a real second payment


def test_numbers_that_come_round_swallow_nothing_though_the_clock_stands_still(check, terminal):
    reader, copy = owing("20.00"), factories.copy()

    def stopped_clock(machine):
        machine.patron, machine._datestamp = reader.card_number, lambda *_: "20270104    120000"
        return machine

    for _ in range(12):
        stopped_clock(check).ask("fee_paid", 1, 0, "1.00")
    assert LedgerEntry.objects.filter(kind="payment").count() == 12
    for kind in ("checkout", "checkin", "checkout"):  # a connection for each, so each is number 1
        assert (
            stopped_clock(SelfCheck(check.hostPort).log_in(terminal)).ask(kind, copy.barcode)["Ok"]
            == "1"
        )
    assert sorted(Loan.objects.values_list("state", flat=True)) == ["open", "returned"]

    # Once the clock has moved, the old text can only be a late copy.
    check.ask("fee_paid", 1, 0, "0.50")
    late, check._datestamp = check.last_request, lambda *_: "20270104    120001"
    for _ in range(10):
        check.ask("patron_status")
    check.get_response(late)
    assert town.owed(reader) == "7.50"


def test_language_019_is_chinese_until_the_session_ends(check):
    check.patron, check.language = factories.reader().card_number, "019"
    assert check.ask("patron_status")["Language"] == "019"
    assert check.ask("checkout", "nothing")["AF"] == ["无法识别此条码，请咨询流通台。"]
    check.ask("end_patron_session")
    assert "not known" in check.ask("checkout", "nothing")["AF"][0]
