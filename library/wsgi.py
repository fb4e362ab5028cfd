"""The web application, for waitress or gunicorn."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.db.backends.signals import connection_created
from django.urls import get_resolver

# A thread gives way at each query, and waits this long for its next turn while another computes.
# At Python's usual 5 ms, a checkout would keep its locks for as long as a report took to draw.
THREAD_TURN_SECONDS = 0.0005
# For each thread. Any commit empties the others' caches, and the system keeps the pages anyway.
SQLITE_CACHE_KILOBYTES = 250


def _keep_a_small_cache(*, connection: Any, **_: object) -> None:
    if connection.vendor == "sqlite":
        connection.connection.execute(f"PRAGMA cache_size=-{SQLITE_CACHE_KILOBYTES}")


@contextmanager
def _as_if_not_installed(*names: str) -> Iterator[None]:
    """None in `sys.modules` is Python's documented way to make an import fail."""
    hidden = set(names) - sys.modules.keys()
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]


os.environ.setdefault("DJANGO_SETTINGS_MODULE", "library.settings")
gc.disable()  # starting makes many objects and little garbage
application = get_wsgi_application()
connection_created.connect(_keep_a_small_cache)

from library.core.readiness import require_ready_library  # noqa: E402 (needs the apps loaded)

require_ready_library()
# REST framework and drf-spectacular try each of these, and have no setting against it: 14 MB.
with _as_if_not_installed("django.contrib.postgres", "jinja2", "pygments", "requests"):
    get_resolver().reverse_dict  # noqa: B018 (imports every view, and compiles every route)
connection.close()  # a server may fork next

gc.collect()
gc.freeze()  # or each full collection would stop a request to walk all that was imported
gc.enable()
sys.setswitchinterval(THREAD_TURN_SECONDS)
