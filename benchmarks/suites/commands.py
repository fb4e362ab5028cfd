"""Every command and kind of job, once, on the university at both sizes and on both databases.

A command's time includes its start-up, which `start_up` gives by itself. `init` and the imports
were timed as the library was built. `growth` is the time at full size over that at a tenth, both
less start-up: the input grows tenfold. Mail is worded in full and then thrown away.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.processes import Cost
from benchmarks.report import report
from benchmarks.university import DATABASES, SIZES, TENTH, Library, Size, build_costs, university
from benchmarks.university.building import IMPORTS, PASSPHRASE
from benchmarks.university.write_lock import watching_the_lock

TOO_LONG = {"train", "evaluate"}  # each has a suite of its own
SERVERS = {"serve", "demo", "sip2", "share_training"}
TOO_SHORT_FOR_GROWTH = 0.05  # seconds


class Timing(NamedTuple):
    work: str  # the command, or the kind of job
    name: str
    cost: Cost
    details: dict[str, Any]


def run(data: Path) -> None:
    untimed = set()
    for database in DATABASES:
        at_a_tenth: dict[str, float] = {}
        for size in SIZES:
            with university(data, size, database, trained=True) as library:
                library.environment |= PASSPHRASE | {"EMAIL_URL": "dummymail://"}
                wanted = library.call("benchmarks.university.job_costs:all_work")
                start_up = library.run("status", "--help")
                report(f"start_up_{size.name}_{database}", start_up.seconds, "s")
                for timing in _timings(data, size, library):
                    wanted.discard(timing.work)
                    is_job = timing.name.startswith("job_")
                    net = timing.cost.seconds - (0 if is_job else start_up.seconds)
                    if size == TENTH:
                        at_a_tenth[timing.name] = net
                    elif at_a_tenth.get(timing.name, 0) > TOO_SHORT_FOR_GROWTH:
                        timing.details["growth"] = round(net / at_a_tenth[timing.name], 1)
                    _report(timing, f"{size.name}_{database}")
            untimed |= wanted - TOO_LONG - SERVERS
    if untimed:
        sys.exit(f"These commands or jobs are not timed: {', '.join(sorted(untimed))}.")


def _report(timing: Timing, where: str) -> None:
    seconds, cpu_seconds, megabytes = timing.cost
    costs: dict[str, Any] = {"cpu_seconds": round(cpu_seconds, 2), "peak_mb": round(megabytes)}
    report(f"{timing.name}_{where}", seconds, "s", **costs, **timing.details)


def _timings(data: Path, size: Size, library: Library) -> Iterator[Timing]:
    built = build_costs(data, size, library.database)
    yield Timing("init", "init", built["init"], {})
    for name, (command, *_options) in IMPORTS.items():
        with (library.files / f"{name}.csv").open("rb") as file:
            rows = sum(1 for _line in file) - 1
        speed = {"rows": rows, "rows_per_second": round(rows / built[name].seconds)}
        if name == "books":  # a row is a copy
            speed["titles_per_second"] = round(size.titles / built[name].seconds)
        yield Timing(command, f"import_{name.replace('-', '_')}", built[name], speed)
    yield from _on_the_open_library(library)
    backup = library.folder / "backup"
    with Library(library.folder / "restored", library.database, library.files) as empty:
        cost = empty.run("restore", backup, **PASSPHRASE)
    yield Timing("restore", "restore", cost, {"file_mb": round(backup.stat().st_size / 2**20)})


def _on_the_open_library(library: Library) -> Iterator[Timing]:
    file, scans = library.data_dir / "library.sqlite3", library.folder / "scans.csv"
    with watching_the_lock(file) if library.database == "sqlite" else nullcontext() as waits:

        def lock(started: float, cost: Cost) -> dict[str, Any]:
            if waits is None:
                return {}
            return {"longest_lock_ms": round(1000 * waits.longest(started, cost.seconds))}

        jobs = library.call("benchmarks.university.job_costs:time_jobs", library.files)
        for kind, (started, cost, result) in jobs.items():
            yield Timing(kind, f"job_{kind}", cost, lock(started, cost) | {"result": result})
        library.call("benchmarks.university.chores:write_scans", scans)
        for command, arguments in _commands(library.folder, scans).items():
            started = time.monotonic()
            cost = library.run(command, *arguments)
            yield Timing(command, command, cost, lock(started, cost))


def _commands(folder: Path, scans: Path) -> dict[str, list[object]]:
    output: list[object] = ["--output", folder / "export.csv"]
    return {
        "status": ["--json"],
        "create_staff": ["clerk", "--role", "desk"],
        "create_token": ["clerk"],
        "create_terminal": ["gate"],
        "import_scans": [scans],
        "export_books": output,
        "export_readers": output,
        "export_loans": output,
        "export_suggestions": output,
        "rebuild_reports": [],
        "backup": [folder / "backup"],
        "rotate_keys": [],
        "check_integrity": [],  # last, so that it also vouches for all the work before it
    }
