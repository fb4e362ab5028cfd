"""Making a backup of a library that is open."""

import errno
import json
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from functools import partial
from pathlib import Path

from django.conf import settings
from django.db import transaction

from library.backups import archive
from library.backups.sealing import MAGIC
from library.backups.snapshot import Snapshot, snapshot
from library.core import audit, keys
from library.core.commands import Progress
from library.core.errors import LibraryError
from library.core.models import Actor, Library
from library.core.readiness import needs_upgrade
from library.core.tables.writing import replacing

UPLOADS = "imports"  # promised to be gone within a day, so no backup may keep them
UNDER_WAY = "training"  # changes all through a training run, and is of no use after it
PART_CHARACTERS = 1_000_000
ATTEMPTS = 10
PAUSE_SECONDS = 3
LEFT_FOR_THE_DESK = 32 * 2**20  # bytes

Listing = dict[Path, tuple[int, int]]  # each file's size and time of change
RoomCheck = Callable[[int], None]  # takes the bytes about to be written


class _FilesChanged(Exception):
    """Training wrote or deleted a model while it was being copied."""


def make_backup(*, path: Path, passphrase: str, progress: Progress, actor: Actor) -> int:
    """Returns the size of the file."""
    _require_place_for_backup(path)
    for _attempt in range(ATTEMPTS):
        try:
            manifest = _write(path, passphrase, progress)
        except _FilesChanged:
            progress(0, "Waiting for the model files to settle")
            time.sleep(PAUSE_SECONDS)
        else:
            if not needs_upgrade():
                note_backup(manifest, "backup.made", actor)
            return path.stat().st_size
    raise LibraryError("The model files keep changing. Try again when training has ended.")


@transaction.atomic
def note_backup(manifest: archive.Manifest, action: str, actor: Actor) -> None:
    Library.objects.update(backed_up_at=datetime.fromisoformat(manifest.made_at))
    Library.forget_cached()
    audit.record(actor, action, made_at=manifest.made_at)


def _require_place_for_backup(path: Path) -> None:
    if path.is_dir():
        raise LibraryError(f"{path} is a folder. Name a file, such as {path / 'library.backup'}")
    if path.resolve().is_relative_to(Path(settings.MEDIA_ROOT).resolve()):
        raise LibraryError("A backup cannot be kept among the files that it holds.")
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(MAGIC)) not in (MAGIC, b""):
                raise LibraryError(f"{path} exists and is not a backup. Choose another name.")


def _write(path: Path, passphrase: str, progress: Progress) -> archive.Manifest:
    """The files are the snapshot's own if none changed from before it until they were copied."""
    progress(0, "Taking a snapshot")
    listing = _stored_files()
    with snapshot() as taken, replacing(path) as file, archive.writing(file, passphrase) as writer:
        writer.add_json(archive.MANIFEST, asdict(taken.manifest))
        writer.add_text(archive.KEYS, keys.reread_keys().as_text())
        require_room = partial(_require_room, path.parent)
        _add_files(writer, listing, progress, require_room)
        _add_tables(writer, taken, progress, require_room)
    return taken.manifest


def lacks_room(folder: Path, size: int) -> bool:
    """Whether writing so much there would fill the library's own disk, and so stop the desk."""
    shares_the_disk = folder.stat().st_dev == settings.DATA_DIR.stat().st_dev
    return shares_the_disk and shutil.disk_usage(folder).free < size + LEFT_FOR_THE_DESK


def _require_room(folder: Path, size: int) -> None:
    if lacks_room(folder, size):
        raise OSError(errno.ENOSPC, "it would fill the library's own disk")


def _stored_files() -> Listing:
    root, listing = Path(settings.MEDIA_ROOT), {}
    for path in sorted(root.rglob("*")):
        with suppress(FileNotFoundError):
            folder, is_unfinished = path.relative_to(root).parts[0], path.name.startswith(".")
            if path.is_file() and folder not in (UPLOADS, UNDER_WAY) and not is_unfinished:
                found = path.stat()
                listing[path] = (found.st_size, found.st_mtime_ns)
    return listing


def _add_files(
    writer: archive.Writer, listing: Listing, progress: Progress, require_room: RoomCheck
) -> None:
    for path, (size, _changed_at) in listing.items():
        require_room(size)
        progress(0, "Copying the model files")
        try:
            file = path.open("rb")
        except FileNotFoundError:
            raise _FilesChanged from None
        except OSError as error:
            raise LibraryError(f"{path} could not be read: {error.strerror}.") from None
        with file:
            name = f"{archive.FILES}/{path.relative_to(settings.MEDIA_ROOT).as_posix()}"
            writer.add(name, file, os.fstat(file.fileno()).st_size)
    if _stored_files() != listing:
        raise _FilesChanged


def _add_tables(
    writer: archive.Writer, taken: Snapshot, progress: Progress, require_room: RoomCheck
) -> None:
    total, done = sum(table.rows for table in taken.manifest.tables.values()), 0
    for table in taken.manifest.tables:
        for number, (text, rows) in enumerate(_parts(taken, table)):
            require_room(len(text))
            writer.add_text(f"{archive.TABLES}/{table}/{number:06}.json", text)
            done += rows
            progress(done / total, "Copying the records")


def _parts(taken: Snapshot, table: str) -> Iterator[tuple[str, int]]:
    """JSON arrays of rows, each small enough to hold in memory, with how many rows it has."""
    pieces: list[str] = []
    size = count = 0
    for rows in taken.rows_of(table):
        pieces.append(json.dumps(rows, ensure_ascii=False, separators=(",", ":"))[1:-1])
        size, count = size + len(pieces[-1]), count + len(rows)
        if size >= PART_CHARACTERS:
            yield f"[{','.join(pieces)}]", count
            pieces, size, count = [], 0, 0
    if pieces:
        yield f"[{','.join(pieces)}]", count
