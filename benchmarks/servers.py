"""A PostgreSQL and a Redis of one's own, on loopback, that can be stopped and started again."""

import os
import shutil
import socket
import subprocess
import time
from pathlib import Path
from typing import Self

import redis


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def postgres_programs() -> Path | None:
    """Debian keeps them off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return Path(found).parent if found else None


class Postgres:
    """With its default settings, so a commit waits for the disk. The folder is made if need be."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.port = folder, free_port()
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"

    def __enter__(self) -> Self:
        if not self.folder.exists():
            self.folder.mkdir(parents=True)
            if os.geteuid() == 0:
                shutil.chown(self.folder, "postgres")
            self._run("initdb", "-Upostgres", "-Atrust", "-EUTF8", "--locale=C.UTF-8", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        if (self.folder / "postmaster.pid").exists():
            self.stop()

    def start(self) -> None:
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories="
        self._run("pg_ctl", "start", "--wait", "--log=server.log", "-o", options)

    def stop(self, mode: str = "fast") -> None:
        """The mode `immediate` is a crash: the next start recovers from the log."""
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def _run(self, program: str, *arguments: str) -> None:
        """As root, every folder above must be open to the user `postgres`, who runs it."""
        programs = postgres_programs()
        if not programs:
            raise FileNotFoundError("PostgreSQL's initdb is not installed.")
        subprocess.run(
            [programs / program, "-D", self.folder, *arguments],
            cwd=self.folder,
            user="postgres" if os.geteuid() == 0 else None,
            stdout=subprocess.DEVNULL,
            check=True,
        )


class Redis:
    """It keeps nothing on disk, so stopping it loses every message."""

    def __init__(self) -> None:
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        while self._process.poll() is None:
            try:
                with redis.from_url(self.url) as client:
                    client.ping()
                return
            except redis.ConnectionError:
                time.sleep(0.05)
        raise ChildProcessError("Redis stopped as it started.")

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
