"""What Stackroom's commands share."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import BaseCommand
from django.utils import timezone
from tqdm import tqdm

from library.core import clock, priority
from library.core.readiness import require_ready_library

BAR_STEPS = 1000

# Takes the share of the work that is done, from 0 to 1, and the name of the present step.
Progress = Callable[[float, str], None]


class LibraryCommand(BaseCommand):
    """A command on an existing library. A failure is raised; `library.cli` prints its cause."""

    requires_system_checks = []  # they load every view, which doubles the start-up time

    def execute(self, *args: Any, **options: Any) -> str | None:
        require_ready_library()
        with timezone.override(clock.zone()):
            return super().execute(*args, **options)


class BulkCommand(LibraryCommand):
    """Long work, run while the library may be open."""

    def run_from_argv(self, argv: list[str]) -> None:
        priority.give_way(priority.LAST)
        super().run_from_argv(argv)


@contextmanager
def cleaning_up_when_terminated() -> Iterator[None]:
    """SIGTERM acts as Ctrl-C does, so that temporary files are removed."""
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    layout = "{percentage:3.0f}%|{bar:30}| {elapsed} {desc}"
    with tqdm(total=BAR_STEPS, bar_format=layout, mininterval=0.5, miniters=0) as bar:

        def show(fraction: float, step: str) -> None:
            bar.set_description_str(step, refresh=False)
            bar.update(round(min(fraction, 1) * BAR_STEPS) - bar.n)

        yield show
        show(1, "Done")
