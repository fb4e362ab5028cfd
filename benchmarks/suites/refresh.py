"""From a checkout to the reader's new list, under `serve`, at rest and while it trains.

It uses Campus, the larger catalogue, on SQLite with the embedded broker, and no text model: that
changes the lists but not what it costs to make one.
"""

import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
from django.core.management import call_command

from benchmarks.report import report
from benchmarks.scratch_library import scratch_library
from benchmarks.servers import free_port

MANAGE = Path(__file__).parents[2] / "manage.py"
TARGET_SECONDS = 2
FEWEST_LOANS = 100
SECONDS_BETWEEN_LOANS = 0.5
PATIENCE_SECONDS = 120


def run(data: Path) -> None:
    os.environ.update(STACKROOM_TEXT_MODEL="", REDIS_URL="", STACKROOM_URL="", EMAIL_URL="")
    with scratch_library():
        from library.core.jobs import enqueue
        from recommender.jobs import TRAIN

        for kind, *options in (["books"], ["readers"], ["loans", "--history"]):
            path = data / "libraries" / "campus" / f"{kind}.csv"
            call_command(f"import_{kind}", str(path), *options, stdout=sys.stderr)
        call_command("train", stdout=sys.stderr)
        with _serving() as desk:
            waits = _waits(desk)
            next(waits)  # this one also waits for the worker to start
            _report("refresh.at_rest", [next(waits) for _ in range(FEWEST_LOANS)])
            job, during = enqueue(TRAIN), []
            while not job.is_finished:
                during.append(next(waits))
                job.refresh_from_db()
            if job.error:
                raise SystemExit(job.error)
            # The next few come as the new generation takes over.
            _report("refresh.while_training", during + [next(waits) for _ in range(5)])


@contextmanager
def _serving() -> Iterator[httpx.Client]:
    from library.core.credentials import create_token
    from library.core.staff import appoint_staff

    token = create_token(user=appoint_staff(name="desk", role="desk", actor=None), actor=None)
    port = free_port()
    command = [sys.executable, str(MANAGE), "serve", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            if not (server.stdout and server.stdout.readline()):
                raise SystemExit("The server did not start.")
            yield httpx.Client(
                base_url=f"http://127.0.0.1:{port}",
                headers={"Authorization": f"Bearer {token}"},
                timeout=PATIENCE_SECONDS,
                trust_env=False,
            )
        finally:
            server.terminate()


def _waits(desk: httpx.Client) -> Iterator[float]:
    """Seconds from sending each checkout until the live generation has the reader's new list."""
    from django.utils import timezone

    from catalog.models import Copy
    from readers.models import Reader
    from recommender.models import Feedback, ReaderList

    lot, readers = random.Random(0), list(Reader.objects.all())
    barcodes = list(Copy.objects.values_list("barcode", flat=True))
    for barcode in lot.sample(barcodes, len(barcodes)):
        time.sleep(lot.uniform(0, 2 * SECONDS_BETWEEN_LOANS))
        reader, sent_at, started = lot.choice(readers), timezone.now(), time.perf_counter()
        scan = {"card_number": reader.card_number, "barcode": barcode}
        if (answer := desk.post("/api/v1/checkouts/", json=scan)).status_code == 409:
            continue  # the reader has reached their limit
        answer.raise_for_status()
        lists = ReaderList.objects.filter(reader=reader, generation__is_live=True)
        waiting = Feedback.objects.filter(reader=reader)
        while waiting.exists() or not lists.filter(refreshed_at__gt=sent_at).exists():
            if time.perf_counter() - started > PATIENCE_SECONDS:
                raise SystemExit("A list was never refreshed.")
            time.sleep(0.02)
        yield time.perf_counter() - started


def _report(name: str, waits: list[float]) -> None:
    median, slow = np.quantile(waits, [0.5, 0.95]).tolist()
    report(
        f"{name}.p95",
        slow,
        "s",
        target=TARGET_SECONDS,
        median=round(median, 3),
        longest=round(max(waits), 3),
        loans=len(waits),
    )
