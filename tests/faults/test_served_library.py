"""After each fault the fixtures check that the library holds exactly what the desk confirmed,
and after the last they run `check_integrity`.

One file, so that one test process starts each library, and only once.
"""

import os
import resource
import time
from contextlib import contextmanager

import pytest

from library.backups import archive
from tests.faults.served import PASSPHRASE, TITLES_IN_A_FILE
from tests.faults.stalls import stall
from tests.installation import wait_until

WHOLE_FILE = (TITLES_IN_A_FILE, TITLES_IN_A_FILE)
LIVE = "SELECT id FROM recommender_generation WHERE is_live"


@pytest.fixture(params=["laptop", "campus"])
def either(request):
    return request.getfixturevalue(request.param)


def mid_checkout(library):
    """The loan is written, and so is its audit row."""
    return stall(library, "core_auditentry", "NEW.action = 'loan.opened'")


def mid_payment(library):
    return stall(library, "circulation_ledgerentry", "NEW.kind = 'payment'")


def mid_import(library, prefix):
    """Some batches are committed, and one has its titles but not all its copies."""
    return stall(library, "catalog_copy", f"NEW.barcode = '{prefix}-{TITLES_IN_A_FILE - 1}'")


@contextmanager
def disk_full_at(process, size):
    """The kernel refuses the process any write past this place in a file."""
    if not hasattr(process, "rlimit"):
        pytest.skip("only Linux can limit another process")
    usual = process.rlimit(resource.RLIMIT_FSIZE)
    process.rlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        process.rlimit(resource.RLIMIT_FSIZE, usual)


@contextmanager
def suspended(processes):
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            process.resume()


def test_the_web_process_is_killed_mid_checkout_and_mid_payment(either):
    answered = either.lend_and_take_payments()
    # Each database meets both ways in.
    checkout, payment = (
        (either.desk_checkout, either.api_payment)
        if either.is_on_sqlite
        else (either.api_checkout, either.desk_payment)
    )
    for midway, make in ((mid_checkout, checkout), (mid_payment, payment)):
        request = make()
        with midway(either) as reached:
            sent = either.aside(request.send)
            reached()
            either.kill("web")
        assert not sent.result()
        either.wait_for_the_web()
        either.assert_exactly_what_was_confirmed()
        assert request.send() and request.send()
    # As if their answers had been lost with the first process.
    assert all(request.send() for request in answered)


def test_a_worker_is_killed_mid_import(either):
    with mid_import(either, "Killed") as reached:
        job = either.start_import("Killed")
        reached()
        either.kill("bulk")
    assert (0, 0) < either.imported("Killed") < WHOLE_FILE
    either.let_a_minute_pass(job, since="heartbeat_at")
    either.lend_and_take_payments()

    either.wait_until_done(job)
    assert either.imported("Killed") == WHOLE_FILE and either.job(job, "claims") == (2,)
    for number in (0, TITLES_IN_A_FILE - 1):
        found = either.web.get("/api/v1/titles/", params={"q": f"Killed {number}"}).json()
        assert found["results"][0]["record_id"] == f"Killed-{number}"


def test_a_worker_is_killed_mid_training(campus):
    live, offered = campus.value(LIVE), campus.suggestions()
    with stall(campus, "core_auditentry", "NEW.action = 'suggestions.published'") as reached:
        job = campus.start("/staff/training/")
        reached()  # the model and the lists are written, and the pointer is moving
        campus.kill("bulk")
    campus.let_a_minute_pass(job, since="heartbeat_at")
    assert campus.value(LIVE) == live and offered and campus.suggestions()
    campus.lend_and_take_payments()

    campus.wait_until_done(job)
    assert campus.query("SELECT id FROM recommender_generation") == [(live + 2,)]
    models = campus.data_dir / "files" / "models"
    assert [folder.name for folder in models.glob("*/")] == [str(live + 2)]
    assert campus.suggestions()


def test_a_damaged_model_is_replaced(campus):
    live = campus.value(LIVE)
    with (campus.data_dir / f"files/models/{live}/arrays.safetensors").open("r+b") as file:
        file.seek(-64, os.SEEK_END)
        file.write(b"\xff" * 64)
    campus.kill("quick")  # or it would go on with the sound copy in its memory
    campus.lend_and_take_payments()
    assert campus.suggestions()

    wait_until(lambda: campus.value(LIVE) > live, 300)
    campus.lend_and_take_payments()
    campus.wait_for_fresh_lists()
    assert campus.suggestions() and "damaged" in campus.server.log.read_text()


def test_redis_stops_and_for_a_while_the_workers_do_too(campus):
    processes = [campus.process(role) for role in ("web", "quick", "bulk", "beat")]
    campus.redis.stop()
    try:
        job = campus.start_import("Waiting")
        campus.lend_and_take_payments()
        campus.wait_for_fresh_lists()  # which need no broker
        with suspended(processes[1:]):
            campus.lend_and_take_payments()
            assert campus.suggestions()
        assert "It does not answer" in campus.web.get("/staff/status/").text
        wait_until(lambda: f"Job {job} waits for the next sweep" in campus.server.log.read_text())
        assert campus.job(job) == ("queued",)
        campus.let_a_minute_pass(job)
    finally:
        campus.redis.start()
    campus.wait_until_done(job)
    assert campus.imported("Waiting") == WHOLE_FILE
    assert all(process.is_running() for process in processes)


def test_postgresql_crashes_under_a_checkout_and_an_import(campus):
    request = campus.desk_checkout()
    with mid_import(campus, "Cut") as importing:
        job = campus.start_import("Cut")
        importing()
        campus.lend_and_take_payments()
        with mid_checkout(campus) as lending:
            sent = campus.aside(request.send)
            lending()
            assert campus.api_payment().send()  # the very last commit
            campus.postgres.stop("immediate")
    try:
        assert not sent.result() and not request.send()
        assert campus.web.get("/healthz").status_code == 500  # so the desk page keeps its scans
        wait_until(lambda: "will be tried again: The database" in campus.server.log.read_text())
    finally:
        campus.postgres.start()
    campus.assert_exactly_what_was_confirmed()
    campus.let_a_minute_pass(job)
    assert request.send() and request.send()
    campus.lend_and_take_payments()

    campus.wait_until_done(job)
    assert campus.imported("Cut") == WHOLE_FILE
    assert campus.job(job, "claims, interruptions") == (2, 0)
    campus.wait_for_fresh_lists()


def test_the_disk_fills_during_a_backup(laptop):
    folder = laptop.data_dir / "backups"
    laptop.wait_until_done(laptop.start("/staff/status/"))
    (good,) = folder.iterdir()
    content = good.read_bytes()
    # Room for the database's own files, but not for a backup with this model in it.
    room = 4_000_000 + sum(path.stat().st_size for path in laptop.data_dir.glob("library.*"))
    (laptop.data_dir / "files").mkdir(exist_ok=True)
    (laptop.data_dir / "files" / "model").write_bytes(os.urandom(room))
    time.sleep(1)  # a backup is named by its second

    with disk_full_at(laptop.process("bulk"), room):
        job = laptop.start("/staff/status/")
        wait_until(lambda: "could not be written" in laptop.job(job, "error")[0])
        assert list(folder.iterdir()) == [good] and good.read_bytes() == content
        assert "The last try failed" in laptop.web.get("/staff/status/").text
        laptop.lend_and_take_payments()
    laptop.let_a_minute_pass(job)

    laptop.wait_until_done(job)
    (newer,) = folder.iterdir()
    members = archive.members(newer, PASSPHRASE, lambda _share: None)
    assert newer != good and ("files", "model") in [(top, name) for top, name, _file in members]


def test_a_full_disk_confirms_nothing_and_the_desk_goes_on_when_there_is_room(laptop):
    requests = [laptop.desk_checkout(), laptop.api_payment()]
    with disk_full_at(laptop.process("web"), 0):
        assert not any(request.send() for request in requests)
    laptop.assert_exactly_what_was_confirmed()
    assert all(request.send() for request in requests)
