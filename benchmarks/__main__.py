"""`make bench`: run every module of `benchmarks/suites`, or one, each in a process of its own."""

import argparse
import importlib
import os
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path


def main() -> None:
    suites = [suite.name for suite in pkgutil.iter_modules([Path(__file__).with_name("suites")])]
    parser = argparse.ArgumentParser(prog="make bench")
    parser.add_argument("--only", choices=suites)
    parser.add_argument("--data", type=Path, required=True)
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        sys.exit(f"There is no data folder at {arguments.data}. Name one with DATA=path.")
    data = arguments.data.resolve()
    with tempfile.TemporaryDirectory(prefix="stackroom-bench-") as folder:
        Path(folder).chmod(0o711)  # PostgreSQL may run as a user of its own
        os.environ.setdefault("BENCH_CACHE", folder)
        if arguments.only:
            importlib.import_module(f"benchmarks.suites.{arguments.only}").run(data)
            return
        for suite in suites:
            command = [sys.executable, "-m", "benchmarks", "--only", suite, "--data", str(data)]
            subprocess.run(command, check=True)


main()
