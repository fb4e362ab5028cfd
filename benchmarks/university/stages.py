"""Timing a long command, and each stage that its progress bar names."""

import os
import re
import subprocess
import sys
import time
from collections import Counter
from functools import partial

from benchmarks.processes import Cost, peak_megabytes
from benchmarks.university.running import Library

STAGE = re.compile(r"\d+%\|.*\| [\d:]+ (.*\S)")


def run_in_stages(library: Library, command: str) -> tuple[Cost, dict[str, int]]:
    stage, stages = "Starting", Counter[str]()
    started = latest = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "library", command],
        env=os.environ | library.environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
    ) as process:
        assert process.stdout
        # Not by lines: the bar ends one only when it draws the next.
        for written in iter(partial(process.stdout.read, 4096), b""):
            line = written.decode(errors="replace").rpartition("\r")[2]
            if not (shown := STAGE.search(line)):
                print(line.strip(), file=sys.stderr, end="\n" * bool(line.strip()))
            elif shown[1] != stage:
                now = time.perf_counter()
                stages[stage] += round(now - latest)
                stage, latest = shown[1], now
                print(f"{now - started:5.0f} s  {stage}", file=sys.stderr, flush=True)
        _pid, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"stackroom {command} failed.")
    elapsed = time.perf_counter() - started
    stages[stage] += round(started + elapsed - latest)
    return Cost(elapsed, usage.ru_utime + usage.ru_stime, peak_megabytes(usage)), stages
