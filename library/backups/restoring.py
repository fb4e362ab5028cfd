"""Making a library from a backup.

The file is read through once before anything is touched. The library is then built out of sight,
in a folder of its own and in one transaction, and takes its place by a few renames and a commit.
If one of those fails, the renames are undone.
"""

import json
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.test import override_settings

from library.backups import archive, safety_copies, schema
from library.backups.archive import Manifest
from library.backups.loading import Loader, execute
from library.backups.making import note_backup
from library.backups.sealing import Damaged
from library.core import keys
from library.core.commands import Progress
from library.core.errors import LibraryError
from library.core.keys import Keyring
from library.core.readiness import require_matching_keys
from library.core.tables.writing import replacing, sync_folder

CHECKED, LOADED = 0.1, 0.7  # shares of the progress bar
STILL_RUNNING = "Something is still using this library's database. Stop Stackroom first."


def verify_backup(path: Path, passphrase: str, progress: Progress) -> Manifest:
    return _read_through(path, passphrase, progress)[0]


def restore_backup(
    *, path: Path, passphrase: str, overwrite: bool, progress: Progress
) -> tuple[Manifest, Path | None]:
    """Also returns the folder to which it moved the files that were in its way."""
    if not overwrite and _holds_a_library():
        raise LibraryError(
            "There is a library here already. To replace it with the backup, add --overwrite."
        )
    manifest, keyring = _read_through(path, passphrase, lambda s, step: progress(s * CHECKED, step))
    _require_room_for(keyring, overwrite)
    if _holds_a_library():
        _require_stopped()
    for place in (settings.DATA_DIR, settings.SHARED_DIR):
        place.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix=".restoring-", dir=settings.DATA_DIR) as name,
        # The shared folder may be another disk, to which nothing can be renamed.
        tempfile.TemporaryDirectory(prefix=".restoring-", dir=settings.SHARED_DIR) as shared,
        ExitStack() as undo,
    ):
        staging, files = Path(name), Path(shared, archive.FILES)
        # PostgreSQL commits only once the keys for its new rows are in place.
        with nullcontext() if _sqlite_file() else transaction.atomic():
            with _building_in(staging, files, keyring), transaction.atomic():
                _build(manifest, path, passphrase, progress)
            set_aside = _move_in(staging, files, undo)
        undo.pop_all()
    return manifest, set_aside


def _read_through(path: Path, passphrase: str, progress: Progress) -> tuple[Manifest, Keyring]:
    found = {}
    for top, _rest, content in archive.members(
        path, passphrase, lambda share: progress(share, "Checking the backup")
    ):
        if top in (archive.MANIFEST, archive.KEYS):
            found[top] = content.read()
    try:
        manifest = Manifest.from_json(json.loads(found[archive.MANIFEST]))
        keyring = Keyring.from_text(found[archive.KEYS], "The backup")
    except (KeyError, TypeError, ValueError):
        raise Damaged from None
    schema.known_migrations(manifest.migrations, of="backup")
    return manifest, keyring


def _sqlite_file() -> Path | None:
    return Path(connection.settings_dict["NAME"]) if connection.vendor == "sqlite" else None


def _own_tables() -> list[str]:
    """Those of any release, and none of another program that shares the database."""
    prefixes = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    named = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    tables = connection.introspection.table_names()
    return [table for table in tables if table in named or table.startswith(prefixes)]


def _holds_a_library() -> bool:
    """A damaged SQLite file counts, and is never asked."""
    if file := _sqlite_file():
        return file.exists() and file.stat().st_size > 0
    return bool(_own_tables())


def _require_room_for(keyring: Keyring, overwrite: bool) -> None:
    if settings.KEYS:
        if not keys.keyring().includes(keyring):
            raise LibraryError(
                "STACKROOM_KEYS does not hold this backup's keys. Unset it and restore again: "
                f"the keys are then written to {settings.KEY_FILE}"
            )
    elif settings.KEY_FILE.exists() and not overwrite and not keyring.includes(keys.keyring()):
        raise LibraryError(
            f"{settings.KEY_FILE} holds keys that this backup lacks. Restore into an empty "
            "folder, or add --overwrite."
        )


def _require_stopped() -> None:
    if file := _sqlite_file():
        connection.close()
        # Every open connection keeps a shared lock. Any other error is damage, which may go.
        with closing(sqlite3.connect(file, timeout=1)) as database:
            try:
                database.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                    raise LibraryError(STILL_RUNNING) from None
    elif execute(
        """SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND usename = user
        AND backend_type = 'client backend' AND pid != pg_backend_pid()"""
    ):
        raise LibraryError(STILL_RUNNING)


@contextmanager
def _building_in(staging: Path, files: Path, keyring: Keyring) -> Iterator[None]:
    """Points this process at the new library, whose keys and files a migration may need."""
    files.mkdir()
    if not settings.KEYS:
        with replacing(staging / archive.KEYS) as key_file:
            key_file.write(keyring.as_text().encode())
    with ExitStack() as undo:
        undo.callback(keys.forget_keys)
        undo.enter_context(override_settings(KEY_FILE=staging / archive.KEYS, MEDIA_ROOT=files))
        keys.forget_keys()
        if file := _sqlite_file():
            connection.close()
            undo.callback(connection.settings_dict.update, NAME=connection.settings_dict["NAME"])
            undo.callback(connection.close)
            connection.settings_dict["NAME"] = str(staging / file.name)
            execute("PRAGMA journal_mode=DELETE")  # a log ahead would double the space needed
            connection.disable_constraint_checking()  # possible only outside a transaction
        yield


def _build(manifest: Manifest, path: Path, passphrase: str, progress: Progress) -> None:
    progress(CHECKED, "Making the tables")
    if not _sqlite_file():
        for table in _own_tables():
            execute(f"DROP TABLE IF EXISTS {connection.ops.quote_name(table)} CASCADE")
    loader = Loader(manifest)
    with loader.filling():
        for top, rest, content in archive.members(
            path,
            passphrase,
            lambda share: progress(CHECKED + share * (LOADED - CHECKED), "Loading the records"),
        ):
            if top == archive.TABLES:
                loader.load(rest.partition("/")[0], json.load(content))
            elif top == archive.FILES:
                target = Path(settings.MEDIA_ROOT, rest)
                target.parent.mkdir(parents=True, exist_ok=True)
                with replacing(target) as file:
                    shutil.copyfileobj(content, file)
        progress(LOADED, "Building the indexes")
    call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
    require_matching_keys()
    note_backup(manifest, "backup.restored", None)


def _move_in(staging: Path, files: Path, undo: ExitStack) -> Path | None:
    """The database goes last, so that what is cut short here is plainly not yet a library."""
    moves = {files: Path(settings.MEDIA_ROOT)}
    if not settings.KEYS:
        moves[staging / archive.KEYS] = settings.KEY_FILE
    in_the_way = list(moves.values())
    if file := _sqlite_file():
        moves[staging / file.name] = file
        in_the_way = [Path(f"{file}{ending}") for ending in ("", "-wal", "-shm")] + in_the_way
    set_aside = None
    for path in filter(os.path.lexists, in_the_way):
        set_aside = set_aside or safety_copies.new_folder("restore")
        folder = safety_copies.shared_twin(set_aside) if path == moves[files] else set_aside
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        _move(path, folder / path.name, undo)
    for built, place in moves.items():
        _move(built, place, undo)
    return set_aside


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    # A folder that cannot be renamed, such as a mount, must not be emptied by copying it.
    move: Callable[[Path, Path], object] = Path.rename if source.is_dir() else shutil.move
    try:
        move(source, target)
    except OSError as error:
        raise LibraryError(f"{source} could not be moved: {error.strerror}.") from None
    undo.callback(move, target, source)
    sync_folder(target.parent)
