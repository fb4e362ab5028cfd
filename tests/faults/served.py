"""A library under `stackroom serve`, with a desk that remembers what it was told is done."""

import json
import re
import secrets
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count

import httpx
import psutil

from tests.faults.stock import READER
from tests.installation import CHECKOUT, Installation, wait_until
from tests.web_session import WebSession

PASSPHRASE = "five quiet shelves of books"
LONG_AGO = "'2020-01-01 00:00:00'"
TITLES_IN_A_FILE = 1500


class Served(Installation):
    def __init__(self, folder, postgres=None, redis=None):
        super().__init__(folder, on_sqlite=True)
        self.postgres, self.redis = postgres, redis
        self.environment |= {
            "DATABASE_URL": postgres.url if postgres else "",
            "REDIS_URL": redis.url if redis else "",
            "DJANGO_SETTINGS_MODULE": "library.settings",
            "STACKROOM_BACKUP_PASSPHRASE": PASSPHRASE,
            "STACKROOM_BACKUPS_KEPT": "1",
        }
        self.lent, self.paid = [], 0
        self._numbers = count()

    def open(self):
        command = [sys.executable, "-m", "tests.faults.stock"]
        printed = subprocess.check_output(command, env=self.environment, cwd=CHECKOUT, text=True)
        self.stock = json.loads(printed.splitlines()[-1])
        self.aside = self.enter_context(ThreadPoolExecutor()).submit
        self.server = self.enter_context(self.serving())
        self.web = self.enter_context(WebSession(self.server.address))
        self.web.headers["Authorization"] = f"Bearer {self.stock['token']}"
        self.web.headers["Connection"] = "close"  # a killed server leaves none that looks alive
        self.web.cookies["sessionid"] = self.stock["session"]
        self.web.get("/staff/desk/").raise_for_status()
        self.web.headers["X-CSRFToken"] = self.web.cookies["csrftoken"]
        return self

    def value(self, query):
        return self.query(query)[0][0]

    # Processes

    def process(self, role):
        """`web`, `quick`, `bulk` or `beat`. Waits for the supervisor to replace a dead one."""

        def find():
            for child in psutil.Process(self.server.pid).children():
                with suppress(psutil.NoSuchProcess):
                    if role in child.cmdline():
                        return child
            return None

        return wait_until(find)

    def kill(self, role):
        victim = self.process(role)
        victim.kill()
        wait_until(lambda: not victim.is_running() or victim.status() == psutil.STATUS_ZOMBIE)

    def wait_for_the_web(self):
        def answers():
            with suppress(httpx.TransportError):
                return self.web.get("/healthz").is_success

        wait_until(answers)

    # Jobs

    def start(self, page):
        """Presses the button of the training page or the status page, and returns the job's id."""
        self.web.post(page).raise_for_status()
        return self.value(
            "SELECT subject_id FROM core_auditentry "
            "WHERE action LIKE '%.requested' ORDER BY id DESC"
        )

    def start_import(self, prefix):
        rows = (f"{prefix} {n},{prefix}-{n},{prefix}-{n}\n" for n in range(TITLES_IN_A_FILE))
        file = ("books.csv", "title,record_id,barcode\n" + "".join(rows))
        sent = self.web.post("/api/v1/imports/books/", files={"file": file})
        return sent.raise_for_status().json()["id"]

    def imported(self, prefix):
        return tuple(
            self.value(f"SELECT count(*) FROM catalog_{table} WHERE {key} LIKE '{prefix}-%'")
            for table, key in (("title", "record_id"), ("copy", "barcode"))
        )

    def job(self, pk, columns="state"):
        return self.query(f"SELECT {columns} FROM core_job WHERE id = {pk}")[0]

    def let_a_minute_pass(self, pk, since="not_before"):
        """Since the job was made, and since it was put off or had its last `heartbeat_at`."""
        times = f"created_at = {LONG_AGO}, {since} = {LONG_AGO}"
        self.query(f"UPDATE core_job SET {times} WHERE id = {pk} RETURNING id")

    def wait_until_done(self, pk):
        wait_until(lambda: self.job(pk)[0] in ("done", "failed"), 300)
        assert self.job(pk, "state, error") == ("done", "")

    def wait_for_fresh_lists(self):
        wait_until(lambda: not self.query("SELECT id FROM recommender_feedback"))

    # The desk. Each of these is one request, which can be sent any number of times.

    def api_checkout(self):
        barcode = f"B{next(self._numbers)}"
        data = {"card_number": READER, "barcode": barcode}
        return self._lending(barcode, "/api/v1/checkouts/", data, headers=_idempotency_key())

    def desk_checkout(self):
        barcode = f"B{next(self._numbers)}"
        data = {name: self.stock[name] for name in ("branch", "reader")}
        data |= {"key": secrets.token_hex(), "mode": "lend", "code": barcode}
        late = {"scanned_at": datetime.now(UTC).isoformat()}  # as desk.js adds after a failure
        return self._lending(barcode, "/staff/desk/scan/", data, when_resent=late)

    def api_payment(self):
        path = f"/api/v1/readers/{self.stock['payer']}/payments/"
        return Request(self.web, path, {"amount": "1"}, self._note_payment, _idempotency_key())

    def desk_payment(self):
        path = f"/staff/accounts/{self.stock['payer']}/"
        key = re.search(r'name="key" value="(\w+)"', self.web.get(path).text)[1]
        data = {"step": "pay", "key": key, "pay-amount": "1", "pay-method": "cash"}
        return Request(self.web, path, data, self._note_payment)

    def _lending(self, barcode, path, data, **options):
        return Request(self.web, path, data, lambda: self.lent.append(barcode), **options)

    def _note_payment(self):
        self.paid += 1

    def lend_and_take_payments(self):
        requests = [self.api_checkout(), self.desk_checkout()]
        requests += [self.api_payment(), self.desk_payment()]
        assert [request.send() for request in requests] == [True] * 4
        return requests

    def suggestions(self):
        headers = {"Authorization": f"Bearer {self.stock['reader_token']}"}
        answer = self.web.get("/api/v1/me/suggestions/", headers=headers).raise_for_status()
        return [suggestion["title"] for suggestion in answer.json()["results"]]

    def assert_exactly_what_was_confirmed(self):
        lent = "SELECT barcode FROM circulation_loan JOIN catalog_copy c ON c.id = copy_id"
        assert sorted(barcode for (barcode,) in self.query(lent)) == sorted(self.lent)
        paid = self.query("SELECT amount FROM circulation_ledgerentry WHERE kind = 'payment'")
        assert paid == [(-1,)] * self.paid
        audited = dict(self.query("SELECT action, count(*) FROM core_auditentry GROUP BY action"))
        assert audited.get("loan.opened", 0) == len(self.lent)
        assert audited.get("money.payment", 0) == self.paid
        assert not self.query("SELECT id FROM circulation_scanconflict")


def _idempotency_key():
    return {"Idempotency-Key": secrets.token_hex()}


class Request:
    def __init__(self, web, path, data, when_confirmed, headers=None, when_resent=None):
        self._web, self._path, self._data, self._headers = web, path, data, headers
        self._when_confirmed, self._when_resent = when_confirmed, when_resent or {}
        self._was_confirmed = False

    def send(self):
        """Whether the server said that it is done."""
        data, self._data = self._data, self._data | self._when_resent
        try:
            answer = self._web.post(self._path, data=data, headers=self._headers)
        except httpx.TransportError:
            return False
        assert not answer.is_client_error, answer.text
        if answer.is_success and not self._was_confirmed:
            self._was_confirmed = True
            self._when_confirmed()
        return answer.is_success
