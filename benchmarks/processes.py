"""Running a module on a library, in a process of its own, and what that costs."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def run_python(library: Path, *arguments: object, **environment: str) -> Cost:
    """On SQLite, unless `environment` names another database."""
    scratch = {"STACKROOM_DATA_DIR": str(library), "DATABASE_URL": "", "STACKROOM_KEYS": ""}
    command = [sys.executable, "-m", *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            command, env=os.environ | scratch | environment, stdout=output, stderr=output
        )
        _pid, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if process.returncode:
            output.seek(0)
            sys.exit(output.read()[-2000:])
    return Cost(seconds, usage.ru_utime + usage.ru_stime, peak_megabytes(usage))


def peak_megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 2**20
