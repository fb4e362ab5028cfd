"""Committing a batch on another thread while the next is planned. The database needs no GIL."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial

from django.db import connections
from django.utils import timezone, translation

from library.core.tables.bulk import tuned_for_bulk

# The writer asks for the GIL between statements, and would wait 5 ms each time with the lock held.
SWITCH_SECONDS = 0.0002

Task = Callable[[], object]


@contextmanager
def writing_behind() -> Iterator[Callable[[Task], None]]:
    """Gives a function that waits for the last task, raises what that raised, and starts this one.

    The tasks have a connection of their own, so they see only what is committed.
    """
    pending: list[Future[object]] = []

    def wait() -> None:
        while pending:
            pending.pop().result()

    def start(task: Task) -> None:
        wait()
        pending.append(writer.submit(task))

    with ExitStack() as undo, ThreadPoolExecutor(1, "writer") as writer:
        undo.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(SWITCH_SECONDS)
        on_the_thread = ExitStack()
        on_the_thread.callback(connections.close_all)
        try:
            for setting in (
                tuned_for_bulk(),
                translation.override(translation.get_language()),
                timezone.override(timezone.get_current_timezone()),
            ):
                start(partial(on_the_thread.enter_context, setting))
            yield start
            wait()
        finally:
            writer.submit(on_the_thread.close)
