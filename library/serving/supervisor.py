"""Starts the library's processes, restarts one that dies, and stops them all when told to."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from library.core.errors import LibraryError
from library.core.jobs import BULK, QUICK
from library.serving.listener import Listener

logger = logging.getLogger(__name__)

GRACE_SECONDS = 5
RESTART_PAUSE_SECONDS = 2
# Or glibc keeps a report's working memory once for each thread.
LEAN_ALLOCATOR = {"MALLOC_ARENA_MAX": "1"}


def exit_on_termination() -> None:
    """Make SIGTERM, Ctrl-C and a closed terminal an ordinary exit, so `finally` cleans up."""
    numbers = [signal.SIGTERM, signal.SIGINT]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        numbers.append(signal.SIGHUP)

    def leave(*_: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_IGN)
        sys.exit(0)

    for number in numbers:
        signal.signal(number, leave)


def serve(listener: Listener, environment: Mapping[str, str], ready: Callable[[], None]) -> None:
    """Runs until the process is told to exit."""
    all_but_one_core = str(max((os.cpu_count() or 1) - 1, 1))
    environment = {
        "STACKROOM_TRAINING_THREADS": all_but_one_core,
        "CELERY_SKIP_CHECKS": "1",
        **LEAN_ALLOCATOR,
        **environment,
    }
    running: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}

    def start(*arguments: str) -> subprocess.Popen[bytes]:
        running[arguments] = subprocess.Popen(
            python_command("library.serving.process", *arguments),
            env=with_this_package(environment),
            stdin=subprocess.PIPE,
            # Ctrl-C is for the supervisor, which stops them in order. Not a session each: Linux
            # may share the processor evenly among sessions, whatever their priorities.
            process_group=0,
        )
        return running[arguments]

    try:
        web = start("web", listener.host, str(listener.port), listener.address)
        while not listener.is_answering():
            if web.poll() is not None:
                raise LibraryError("The web server stopped as it started.")
            time.sleep(0.1)
        start("worker", QUICK)
        start("worker", BULK)
        start("beat")
        ready()
        while True:
            time.sleep(RESTART_PAUSE_SECONDS)
            for arguments, process in list(running.items()):
                if process.poll() is not None:
                    logger.warning("Restarting: %s", " ".join(arguments[:2]))
                    start(*arguments)
    finally:
        _stop(list(running.values()))


def _stop(processes: list[subprocess.Popen[bytes]]) -> None:
    """A job that is cut short is taken up again after the next start."""
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for process in processes:
        try:
            process.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def python_command(module: str, *arguments: str) -> list[str]:
    """-P keeps a `library` or `catalog` in the working folder from being taken for ours."""
    return [sys.executable, "-P", "-m", module, *arguments]


def with_this_package(environment: Mapping[str, str]) -> dict[str, str]:
    """Children must run this very code, even from a checkout that is not installed."""
    paths = [str(Path(__file__).parents[2]), environment.get("PYTHONPATH", "")]
    return {**environment, "PYTHONPATH": os.pathsep.join(filter(None, paths))}
