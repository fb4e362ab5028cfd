"""A library in a folder: its commands, its servers, and code run inside it."""

import multiprocessing
import os
import pkgutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import django
import httpx

from benchmarks.processes import Cost, peak_megabytes, run_python
from benchmarks.servers import Postgres, Redis, free_port

ROOT = Path(__file__).parents[2]


@dataclass
class Server:
    address: str
    pid: int
    log: Path
    start_seconds: float
    peak_megabytes: float = 0  # known once it has stopped


class Library(ExitStack):
    """On `sqlite` with the embedded broker, or on a `postgresql` and a Redis of its own."""

    def __init__(self, folder: Path, database: str, files: Path) -> None:
        super().__init__()
        self.folder, self.database, self.files = folder, database, files
        self.data_dir = folder / "data"
        self.environment = {
            "DJANGO_SETTINGS_MODULE": "library.settings",
            "PYTHONPATH": str(ROOT),
            "STACKROOM_DATA_DIR": str(self.data_dir),
        }
        # The caller's own settings may be a real library's.
        for name in list(os.environ):
            if name.startswith("STACKROOM_") or name in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL"):
                del os.environ[name]
        if database == "postgresql":
            self.environment["DATABASE_URL"] = self.enter_context(Postgres(folder / "postgres")).url
            self.environment["REDIS_URL"] = self.enter_context(Redis()).url

    def run(self, *arguments: object, **environment: str) -> Cost:
        """A `stackroom` command, which must succeed."""
        return run_python(self.data_dir, "library", *arguments, **self.environment | environment)

    def call(self, function: str, *arguments: object) -> Any:
        """`module:name`, in a process of its own that has Django set up on this library."""
        return apart(function, *arguments, environment=self.environment)

    @contextmanager
    def serving(self) -> Iterator[Server]:
        """`stackroom serve`: the web process, both workers and the scheduler."""
        port = free_port()
        with self._server(port, "library", "serve", "--port", str(port)) as server:
            yield server

    @contextmanager
    def serving_the_web(self, module: str = "library.serving.process") -> Iterator[Server]:
        """Only the web process that `serve` runs."""
        allocator = self.call("benchmarks.university.furnishing:allocator_settings")
        port = free_port()
        arguments = ("web", "127.0.0.1", str(port), f"http://127.0.0.1:{port}")
        with self._server(port, module, *arguments, **allocator) as server:
            yield server

    @contextmanager
    def _server(self, port: int, *command: str, **environment: str) -> Iterator[Server]:
        address = f"http://127.0.0.1:{port}"
        log = self.folder / f"{command[0]}.log"
        with log.open("w") as output, httpx.Client(trust_env=False, timeout=60) as client:
            started = time.perf_counter()
            process = subprocess.Popen(
                [sys.executable, "-m", *command],
                env=os.environ | self.environment | environment,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
            )
            while not _is_healthy(client, address):
                if process.poll() is not None:
                    sys.exit(log.read_text())
                time.sleep(0.02)
        server = Server(address, process.pid, log, time.perf_counter() - started)
        try:
            yield server
        finally:
            os.kill(process.pid, signal.SIGTERM)  # `terminate` would collect one that has died
            _pid, process.returncode, usage = os.wait4(process.pid, 0)
            server.peak_megabytes = peak_megabytes(usage)


def apart(function: str, *arguments: object, environment: dict[str, str] | None = None) -> Any:
    """In a new process, to keep the caller small: its children begin with its peak memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_call, function, arguments, environment).result()


def _call(function: str, arguments: tuple[object, ...], environment: dict[str, str] | None) -> Any:
    if environment:
        os.environ.update(environment)
        django.setup()
    return pkgutil.resolve_name(function)(*arguments)


def _is_healthy(client: httpx.Client, address: str) -> bool:
    with suppress(httpx.TransportError):
        return client.get(f"{address}/healthz").is_success
    return False
