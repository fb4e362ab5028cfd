"""Builds each university once, through the product's own commands, and hands out copies.

What is built stays in the folder BENCH_CACHE. BENCH_SIZES and BENCH_DATABASES narrow a run.
"""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
from pathlib import Path

from benchmarks.processes import Cost
from benchmarks.university.files import FULL, TENTH, Size
from benchmarks.university.running import Library, apart

SIZES = [size for size in (TENTH, FULL) if size.name in os.environ.get("BENCH_SIZES", size.name)]
DATABASES = os.environ.get("BENCH_DATABASES", "sqlite,postgresql").split(",")

IMPORTS = {
    "books": ["import_books"],
    "readers": ["import_readers"],
    "past-loans": ["import_loans", "--history"],
    "open-loans": ["import_loans"],
    "balances": ["import_balances"],
    "holds": ["import_holds"],
}
PASSPHRASE = {"STACKROOM_BACKUP_PASSPHRASE": "for the benchmark alone"}


@contextmanager
def university(
    data: Path, size: Size, database: str, *, trained: bool = False, vectors: bool = False
) -> Iterator[Library]:
    """A copy to use up. With `vectors`, its titles are already encoded."""
    original = (_trained if trained else _imported)(data, size, database)
    with _scratch() as folder:
        _copy(original, folder)
        with Library(folder, database, _files(data, size)) as library:
            library.run("init")  # what was kept may be from before a migration
            if vectors:
                kept = _cache() / f"{size.name}-vectors"
                library.call("benchmarks.university.furnishing:encode", kept)
            yield library


def build_costs(data: Path, size: Size, database: str) -> dict[str, Cost]:
    """What `init` and the import of each file took."""
    costs = json.loads((_imported(data, size, database) / "costs.json").read_text())
    return {name: Cost(*cost) for name, cost in costs.items()}


def keep_trained(library: Library, size: Size) -> None:
    """Saves other suites from training again. The library is closed."""
    library.close()
    kept = _today() / f"{size.name}-{library.database}-trained"
    shutil.rmtree(kept, ignore_errors=True)
    with _making(kept) as folder:
        _copy(library.folder, folder)


def _files(data: Path, size: Size) -> Path:
    files = _today() / f"{size.name}-files"
    if not files.exists():
        with _making(files) as folder:
            today = date.fromisoformat(_today().name)
            apart("benchmarks.university.files:write_files", data, size, folder, today)
    return files


def _imported(data: Path, size: Size, database: str) -> Path:
    imported, files = _today() / f"{size.name}-{database}", _files(data, size)
    if not imported.exists():
        with _making(imported) as folder, Library(folder, database, files) as library:
            costs = {"init": library.run("init", "--time-zone", "UTC")}
            library.call("benchmarks.university.furnishing:set_lending_terms")
            for name, command in IMPORTS.items():
                costs[name] = library.run(*command, files / f"{name}.csv")
            library.call("benchmarks.university.furnishing:open_the_doors")
            (folder / "costs.json").write_text(json.dumps(costs))
    return imported


def _trained(data: Path, size: Size, database: str) -> Path:
    """On PostgreSQL it is restored from SQLite's, which is quicker than training again."""
    trained = _today() / f"{size.name}-{database}-trained"
    if trained.exists():
        return trained
    if database == "sqlite":
        with university(data, size, database, vectors=True) as library:
            library.run("train")
            keep_trained(library, size)
        return trained
    with university(data, size, "sqlite", trained=True) as source, _making(trained) as folder:
        source.run("backup", source.folder / "backup", **PASSPHRASE)
        with Library(folder, database, source.files) as library:
            library.run("restore", source.folder / "backup", **PASSPHRASE)
    return trained


def _cache() -> Path:
    return Path(os.environ["BENCH_CACHE"]).resolve()


def _today() -> Path:
    """The loans run up to the day on which they are generated."""
    return _cache() / str(datetime.now(UTC).date())


@contextmanager
def _scratch() -> Iterator[Path]:
    _today().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=_cache()) as folder:
        Path(folder).chmod(0o711)  # PostgreSQL may run as a user of its own
        yield Path(folder) / "library"


@contextmanager
def _making(finished: Path) -> Iterator[Path]:
    with _scratch() as folder:
        folder.mkdir()
        yield folder
        folder.rename(finished)


def _copy(original: Path, folder: Path) -> None:
    """`shutil` would not keep the owner of PostgreSQL's files."""
    subprocess.run(["cp", "-a", f"{original}/.", folder], check=True)
    os.sync()  # or the copy is written out during the timing
