"""One of the library's processes: `python -m library.serving.process NAME [ARGUMENTS]`."""

import os
import sys
import threading
import warnings

import django

from library.core import priority

WEB_THREADS = 5  # each costs 3 MB, and only one runs Python at a time
# A browser keeps up to six open, so with waitress's 100 one class would shut everyone else out.
WEB_CONNECTIONS = 500  # Windows can watch 512
IDLE_CONNECTION_SECONDS = 15


def web(host: str, port: str, address: str) -> None:
    import waitress
    from django.conf import settings

    from analytics.columns.memory import load_in_background
    from library.core.models import Library
    from library.wsgi import application

    Library.objects.update(served_at=address)
    Library.forget_cached()
    load_in_background()
    waitress.serve(
        application,
        host=host,
        port=int(port),
        threads=WEB_THREADS,
        connection_limit=WEB_CONNECTIONS,
        channel_timeout=IDLE_CONNECTION_SECONDS,
        cleanup_interval=IDLE_CONNECTION_SECONDS // 3,
        ident="Stackroom",
        max_request_body_size=settings.LARGEST_REQUEST_BYTES,
        clear_untrusted_proxy_headers=False,  # library.core.proxies decides whom to believe
    )


def worker(queue: str) -> None:
    from celery.exceptions import SecurityWarning

    from library.celery import app
    from library.core.jobs import BULK

    priority.give_way(priority.LAST if queue == BULK else priority.AFTER_THE_DESK)
    warnings.simplefilter("ignore", SecurityWarning)  # about root; its advice does not apply here
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.start(["--quiet", "worker", "--pool=solo", f"--queues={queue}", f"-n{queue}@%h", *alone])


def beat() -> None:
    from library.celery import app

    app.start(["--quiet", "beat"])


def _exit_with_supervisor() -> None:
    """The supervisor holds standard input open, so it closes even if that is killed outright."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_supervisor, daemon=True).start()
    django.setup()
    name, *arguments = sys.argv[1:]
    {"web": web, "worker": worker, "beat": beat}[name](*arguments)  # type: ignore[operator]
