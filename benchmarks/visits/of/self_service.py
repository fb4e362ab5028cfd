"""The kiosk, and a terminal that speaks SIP2."""

import re
import socket
import subprocess
import sys
import time
from collections.abc import Mapping

from django.utils import timezone

from benchmarks.servers import free_port
from benchmarks.visits.callers import Answer, Caller, Request
from benchmarks.visits.cast import Cast
from benchmarks.visits.props import (
    after,
    barcode,
    borrower,
    card,
    debtor,
    loan,
    main_branch,
    new_name,
    once,
    reader,
)
from benchmarks.visits.tables import VISITOR, Draw, Table
from benchmarks.visits.timing import Plan, visit
from circulation import machines
from circulation.models import Machine
from circulation.pins import set_pin
from circulation.sip2.messages import END, compose, seal, stamp
from library.kiosk import visits
from library.kiosk.views import COOKIE

PIN = "73918264"
has_a_pin = after(set_pin, "reader", borrower, pin=PIN)


def machine(kind: str) -> Draw:
    return lambda cast: machines.save_machine(
        machine=Machine(kind=kind, name=new_name(cast), branch=cast.branch), actor=None
    )


kiosk, terminal = once(machine(Machine.Kind.KIOSK)), machine(Machine.Kind.TERMINAL)


@once
def device(cast: Cast) -> Caller:
    caller = Caller(cast.address)
    code = machines.issue_secret(machine=kiosk(cast), actor=None)
    caller.cookies[COOKIE] = machines.enrol_kiosk(code)
    return caller


def enrolment_code(cast: Cast) -> str:
    return machines.issue_secret(machine=machine(Machine.Kind.KIOSK)(cast), actor=None)


def ticket(*, gave_pin: bool) -> Draw:
    def begin(cast: Cast) -> str:
        device(cast)  # enrolling would end the visit
        return visits.begin(kiosk(cast), cast.the(has_a_pin), gave_pin=gave_pin).ticket

    return begin


admin = Table("staff", "admin")
admin(first=kiosk).get("machines add_machine")
admin.get("machine", kiosk)
admin.change("add_machine", kind="terminal", name=new_name, branch=main_branch)
admin.change("machine_secret revoke_machine", terminal)

Table("kiosk", VISITOR).get("enrol")
Table("kiosk", VISITOR).change("enrol", code=enrolment_code)
Table("kiosk", reader).get("my_pin")
Table("kiosk", borrower).change("my_pin", pin=PIN, again=PIN)
Table("kiosk", "desk").change("reset_pin", reader)

screen, served = Table("kiosk", device, repeats=9), ticket(gave_pin=True)
screen.get("page")
screen("card", first=has_a_pin, holding='stage="pin"').post("step", action="scan", code=card)
screen("pin", holding='stage="reader"').post(
    "step", action="scan", code=PIN, ticket=ticket(gave_pin=False)
)
screen("borrow").change("step", action="scan", code=barcode, ticket=served)
screen("renew_all", first=loan).change("step", action="renew_all", ticket=served)
screen("return", first=loan).change("step", action="scan", code=barcode)


class Terminal(Caller):
    def __init__(self, peer: socket.socket) -> None:
        self.peer = peer

    def send(self, method: str, path: str, body: bytes, headers: Mapping[str, str]) -> Answer:
        started, answer = time.perf_counter(), b""
        self.peer.sendall(body)
        while not answer.endswith(END) and (received := self.peer.recv(4096)):
            answer += received
        is_yes = re.match(path.encode(), answer)
        return Answer(200 if is_yes else 409, answer, 1000 * (time.perf_counter() - started))

    def ask(self, head: str, yes: str, **fields: object) -> Request:
        """`yes` is how a successful answer begins."""
        message = compose(head.format(now=stamp(timezone.now())), fields.items())
        return Request(self, "", "SIP2", yes, seal(message, None, with_checksum=True))


@once
def logged_in(cast: Cast) -> Terminal:
    port = free_port()
    command = [sys.executable, "-m", "library", "sip2", "--port", str(port)]
    server = cast.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
    cast.callback(server.terminate)
    assert server.stdout and server.stdout.readline()  # it says when it listens
    caller = Terminal(cast.enter_context(socket.create_connection(("127.0.0.1", port), 60)))
    ours = terminal(cast)
    password = machines.issue_secret(machine=ours, actor=None)
    caller.ask("9300", "941", CN=ours.name, CO=password).send()
    return caller


def _message(head: str, yes: str, first: Draw) -> Plan:
    def plan(cast: Cast) -> Request:
        caller = logged_in(cast)
        cast.the(first)
        return caller.ask(head, yes, AA=card(cast), AB=barcode(cast), BV="1.00")

    return plan


MESSAGES: dict[str, tuple[str, str, Draw]] = {
    "status": ("9900402.00", "98Y", borrower),
    "patron_status": ("23001{now}", "24 ", loan),
    "patron_information": ("63001{now}  Y       ", "64 ", loan),
    "item_information": ("17{now}", "1804", loan),
    "checkout": ("11YN{now}{now}", "121", borrower),
    "checkin": ("09N{now}{now}", "101", loan),
    "renew": ("29NN{now}{now}", "301", loan),
    "fee_paid": ("37{now}0100   ", "38Y", debtor),
}
for name, message in MESSAGES.items():
    visit(f"sip2.{name}", repeats=5)(_message(*message))
