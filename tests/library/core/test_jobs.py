import threading
from datetime import datetime, time, timedelta

import pytest
import time_machine
from django.contrib.sessions.models import Session
from django.utils import timezone

from library.core import clock
from library.core.credentials import issue_password_code
from library.core.errors import LibraryError
from library.core.jobs import BULK, QUICK, TryLater, enqueue, run_now, running, schedule
from library.core.jobs.kinds import JobKind, job_kinds
from library.core.models import Job, PasswordCode
from tests import factories


@pytest.fixture
def declare(library, monkeypatch):
    def declare(work, daily_at=None):
        monkeypatch.setitem(job_kinds(), "sample", JobKind(work, QUICK, daily_at, None))

    return declare


def later(**period):
    return time_machine.travel(timezone.now() + timedelta(**period))


def fail_with(error):
    def work(progress):
        raise error

    return work


def test_a_job_is_claimed_once_and_the_same_work_never_runs_twice_at_once(declare):
    declare(lambda progress: {"answer": 1})
    first = enqueue("sample")
    assert enqueue("sample") == first
    claimed = running.claim(first.pk)
    second = enqueue("sample")
    assert running.claim(first.pk) is None and running.claim(second.pk) is None

    running.run(claimed)
    first.refresh_from_db()
    assert (first.state, first.result) == ("done", {"answer": 1})
    assert running.claim(second.pk)


def test_a_failure_is_recorded_and_raised_to_a_command(declare):
    declare(fail_with(ValueError("out of shelves")))
    with pytest.raises(LibraryError, match="out of shelves"):
        run_now("sample", lambda *_: None)
    assert Job.objects.get().state == "failed"


def test_work_that_is_held_up_runs_again_later(declare):
    declare(fail_with(TryLater("the mail server is down")))
    job = enqueue("sample")
    running.run(running.claim(job.pk))
    assert running.claim(job.pk) is None
    with later(minutes=3):
        assert running.claim(job.pk)


def test_a_killed_workers_job_is_taken_over_and_its_old_owner_stops(declare):
    reached_the_end = []
    declare(lambda progress: progress(0.5, "halfway") or reached_the_end.append(True))
    stale = running.claim(enqueue("sample").pk)
    with later(minutes=2):
        running.requeue_abandoned()
        assert running.claim(stale.pk)
        running.run(stale)
    assert not reached_the_end and Job.objects.get().state == "running"


def test_a_job_that_always_kills_its_worker_is_given_up(declare):
    declare(lambda progress: None)
    job = enqueue("sample")
    for minutes in range(0, 20, 2):
        with later(minutes=minutes):
            running.requeue_abandoned()
            running.claim(job.pk)
    job.refresh_from_db()
    assert (job.state, job.claims) == ("failed", running.MAX_INTERRUPTIONS + 1)


def test_a_daily_job_runs_once_a_local_day_and_catches_up(declare, library):
    declare(lambda progress: None, daily_at=time(3))
    library.created_at = datetime(2027, 3, 12, 12, tzinfo=clock.zone())
    library.save()
    counts = []
    for day, hour in ((12, 13), (13, 2), (13, 3), (13, 20), (16, 9)):
        with time_machine.travel(datetime(2027, 3, day, hour, 1, tzinfo=clock.zone())):
            schedule.enqueue_due_jobs()
            counts.append(Job.objects.filter(kind="sample").update(state="done"))
    assert counts == [0, 0, 1, 1, 2]


def test_a_worker_told_to_stop_hands_its_job_back_at_no_cost(declare, monkeypatch):
    from celery.signals import worker_shutting_down

    import library.celery  # noqa: F401

    def work(progress):
        progress(0.5, "halfway")
        worker_shutting_down.send(sender="bulk")
        progress(0.6, "further")

    declare(work)
    monkeypatch.setattr(running, "stopping", threading.Event())
    job = enqueue("sample")
    running.run(running.claim(job.pk))
    job.refresh_from_db()
    assert (job.state, job.progress, job.interruptions) == ("queued", 0, 0)


def test_tidying_deletes_old_jobs_sessions_and_codes_and_nothing_live(declare, client_for):
    def leave_traces(role):
        run_now("sample", lambda *_: None)
        client_for(role)
        issue_password_code(user=factories.user_for(role), actor=None)

    declare(lambda progress: None)
    leave_traces("desk")
    with later(days=91):
        leave_traces("admin")
        run_now("tidy", lambda *_: None)
    left = (Job.objects.filter(kind="sample"), Session.objects, PasswordCode.objects)
    assert [rows.count() for rows in left] == [1, 1, 1]


def test_long_work_lets_its_queues_waiting_jobs_go_first_at_each_step(library, monkeypatch):
    done = []

    def long(progress):
        for step in ("first", "first", "second"):
            progress(0, step)
            done.append(step)
            enqueue("short", turn=len(done))
        enqueue("long", again=True), enqueue("elsewhere")
        progress(1, "last")

    def short(progress, turn):
        done.append(turn)
        if turn == 2:
            raise LibraryError("Its failure is its own.")

    monkeypatch.setitem(job_kinds(), "long", JobKind(long, BULK, None, None, gives_way=True))
    monkeypatch.setitem(job_kinds(), "short", JobKind(short, BULK, None, None))
    monkeypatch.setitem(job_kinds(), "elsewhere", JobKind(short, QUICK, None, None))
    job, _later = enqueue("long"), enqueue("short", turn=0)
    running.run(running.claim(job.pk))
    assert done == [0, "first", "first", 2, 3, "second", 6]
    assert list(Job.objects.exclude(state="done").order_by("pk").values_list("kind", "state")) == [
        ("short", "failed"),
        ("long", "queued"),
        ("elsewhere", "queued"),
    ]
    assert job_kinds()["evaluate"].gives_way
