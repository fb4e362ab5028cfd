"""A web server in a process of its own is killed under a working desk, and started again."""

import json
import socket
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime

from playwright.sync_api import expect

from benchmarks.servers import free_port
from circulation.models import Loan, ScanConflict
from tests import factories
from tests.browser.test_desk import scan
from tests.installation import CHECKOUT, wait_until

SET_UP = """
from django.core.management import call_command
call_command("init", time_zone="Asia/Shanghai")
from django.test import Client
from tests import factories
for card in ("CARD1001", "CARD1002"):
    factories.reader(card_number=card, name=f"Reader {card[-1]}")
for number in range(1, 7):
    factories.copy(barcode=f"B{number}")
client = Client()
client.force_login(factories.user_for("desk"))
from library.core.credentials import create_token
token = create_token(user=factories.user_for("desk"), actor=None)
import json
print(json.dumps([token, {name: each.value for name, each in client.cookies.items()}]))
"""


def python(installation, *arguments, **options):
    environment = installation.environment | {"DJANGO_SETTINGS_MODULE": "library.settings"}
    command = [sys.executable, *arguments]
    return subprocess.Popen(command, env=environment, cwd=CHECKOUT, text=True, **options)


@contextmanager
def web_server(installation, port):
    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    listen = f"--listen=127.0.0.1:{port}"
    with python(installation, "-m", "waitress", listen, "library.wsgi:application") as server:
        try:
            wait_until(is_listening)
            yield
        finally:
            server.kill()


def test_the_desk_scans_through_a_restart_and_a_reload_and_loses_nothing(browser, installation):
    script = f"import django; django.setup(){SET_UP}"
    printed = python(installation, "-c", script, stdout=subprocess.PIPE).communicate()[0]
    token, cookies = json.loads(printed.splitlines()[-1])
    port = free_port()
    address = f"http://127.0.0.1:{port}"
    context = installation.enter_context(browser.new_context(base_url=address))
    context.add_cookies([{"name": k, "value": v, "url": address} for k, v in cookies.items()])
    context.set_default_timeout(60_000)
    context.add_init_script(
        "const now = Date.now; Date.now = () => now() - 3600000"
    )  # an hour slow
    page, faults, patiently = context.new_page(), [], {"timeout": 60_000}
    context.on("weberror", lambda error: faults.append(error.error))

    def ask(path):
        headers = {"Authorization": f"Bearer {token}"}
        return context.request.get(f"/api/v1/{path}", headers=headers).json()

    def listed(path):
        return ask(path)["results"]

    with web_server(installation, port):
        page.goto("/staff/desk/")
        scan(page, "CARD1001", "B1")
        expect(page.locator(".outcome")).to_have_count(1, **patiently)
    scan(page, "B2")
    expect(page.locator("#desk-offline")).to_be_visible(**patiently)
    page.keyboard.press("F4")
    scan(page, "B1", "CARD1002", "B1", "B3", "STRANGER", "B4")
    expect(page.locator("#desk-waiting b")).to_have_text("7")
    first_restart = datetime.now(UTC)

    with web_server(installation, port):
        expect(page.locator("#desk-waiting")).to_be_hidden(**patiently)
    scan(page, "CARD1002", "B5")
    expect(page.locator("#desk-waiting b")).to_have_text("2", **patiently)
    page.close()

    with web_server(installation, port):
        page = context.new_page()
        page.goto("/staff/desk/")
        expect(page.locator(".outcome")).to_have_count(1, **patiently)
        expect(page.locator("#desk-waiting")).to_be_hidden(**patiently)
        expect(page.locator("#desk-account")).not_to_contain_text("Reader 2")
        assert page.evaluate("localStorage.length") == 0
        assert "CARD" not in page.evaluate("JSON.stringify(sessionStorage)")
        out = [
            [loan["barcode"] for loan in listed(f"loans/?state={state}")]
            for state in ("open", "returned")
        ]
        second = ask("readers/2/account/")
        times = [datetime.fromisoformat(loan["borrowed_at"]) for loan in listed("loans/")]
        conflicts = [conflict["barcode"] for conflict in listed("scan-conflicts/")]

    assert out == [["B2", "B1", "B3", "B5"], ["B1"]]
    assert [loan["barcode"] for loan in second["loans"]] == ["B1", "B3", "B5"]
    assert conflicts == ["STRANGER", "B4"]
    assert times == sorted(times) and times[2] < first_restart < times[3]
    assert not faults


def test_a_late_scan_that_keeps_failing_is_listed_and_its_books_go_to_nobody(page, sign_in):
    before, after, copy = factories.reader(), factories.reader(), factories.copy()
    sign_in("desk")
    page.add_init_script("const wait = setTimeout; setTimeout = (f, ms, a) => wait(f, ms / 50, a)")
    page.route("**/healthz", lambda route: route.fulfill(status=200))
    page.goto("/staff/desk/")
    statuses = iter([503, 404, *[500] * 99])

    def fail_on_the_second_card(route):
        sent = route.request.post_data
        if f"code={after.card_number}" in sent and "has_failed" not in sent:
            route.fulfill(status=next(statuses))
        else:
            route.continue_()

    page.route("**/scan/", fail_on_the_second_card)
    scan(page, before.card_number, after.card_number, copy.barcode)
    expect(page.locator(".outcome")).to_have_count(2, timeout=60_000)
    assert ScanConflict.objects.first().barcode == after.card_number
    assert not Loan.objects.exists()
