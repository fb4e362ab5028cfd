"""Which failures are tried again, and how often."""

import errno
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
import time_machine
from django.db import connection, transaction
from django.utils import timezone

from library import celery
from library.core.errors import LibraryError
from library.core.jobs import QUICK, enqueue, run_now, running
from library.core.jobs.kinds import JobKind, job_kinds
from library.core.models import Job
from library.staff.operations.vitals import take_vitals
from recommender.feedback import refresher
from recommender.jobs import TRAIN
from recommender.models import Generation


def fill_the_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


def fill_a_scratch_database():
    with closing(sqlite3.connect("")) as scratch:
        scratch.execute("PRAGMA max_page_count=1")
        scratch.execute("CREATE TABLE rows (value)")


def fail_while_cleaning_up():
    try:
        fill_the_disk()
    finally:
        raise ValueError


def ask_for_no_table():
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT * FROM nowhere")


def open_no_file():
    raise FileNotFoundError(errno.ENOENT, "No such file")


@pytest.fixture
def declare(library, monkeypatch):
    def declare(work):
        kind = JobKind(lambda progress: work(), QUICK, daily_at=None, every=None)
        monkeypatch.setitem(job_kinds(), "sample", kind)

    return declare


@pytest.mark.parametrize(
    ("work", "state"),
    [
        (fill_the_disk, "queued"),
        (fill_a_scratch_database, "queued"),
        (fail_while_cleaning_up, "queued"),
        (ask_for_no_table, "failed"),
        (open_no_file, "failed"),
    ],
)
def test_only_a_fault_that_can_pass_is_tried_again(declare, work, state):
    declare(work)
    running.run(running.claim(enqueue("sample").pk))
    assert Job.objects.get().state == state
    assert take_vitals().put_off == 0  # or the status page would blame the mail server


def test_the_pauses_grow_to_a_quarter_of_an_hour_and_the_job_is_never_given_up(declare):
    declare(fill_the_disk)
    job, pauses = enqueue("sample"), []
    for _ in range(12):
        with time_machine.travel(job.not_before, tick=False):
            running.run(running.claim(job.pk))
            job.refresh_from_db()
            pauses.append((job.not_before - timezone.now()).total_seconds())
    assert pauses == [5, 10, 20, 40, 80, 160, 320, 640, 900, 900, 900, 900]


def test_a_command_names_the_fault_and_need_not_wait_once_it_is_gone(declare):
    declare(fill_the_disk)
    with pytest.raises(LibraryError, match="disk is full"):
        run_now("sample", lambda *_: None)
    declare(lambda: None)
    assert run_now("sample", lambda *_: pytest.fail("It waited")) == Job.objects.get(state="done")


@pytest.mark.parametrize(("queue", "state"), [("shares", "running"), ("bulk", "queued")])
def test_a_helping_machine_whose_clock_is_ahead_takes_back_no_job(
    declare, monkeypatch, queue, state
):
    declare(lambda: None)
    running.claim(enqueue("sample").pk)
    monkeypatch.setattr(type(celery.app.amqp.queues), "consume_from", {queue: None})
    monkeypatch.setattr("library.core.jobs.schedule.nudge", lambda job: None)
    with time_machine.travel(timezone.now() + timedelta(minutes=2)):
        celery.take_up_waiting_jobs()
    assert Job.objects.get().state == state


def test_storage_that_loses_every_model_does_not_keep_a_worker_training(library):
    def lose_a_model():
        Generation.objects.update(is_live=False)
        Generation.objects.create(is_live=True)  # with no files
        for _worker in range(2):
            refresher.Refresher().catch_up()
        waiting = Job.objects.filter(kind=TRAIN, state="queued")
        return waiting.update(state="done", finished_at=timezone.now())

    assert [lose_a_model() for _ in range(6)] == [1, 1, 1, 1, 0, 0]
    with time_machine.travel(timezone.now() + timedelta(hours=13)):
        assert lose_a_model() == 1
