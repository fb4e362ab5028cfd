"""What an upgrade or a restore would otherwise destroy, kept in the data folder for a while."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.utils import timezone

from library.core.errors import LibraryError

KEPT_FOR = timedelta(days=30)  # no longer, since they still hold readers who have been erased
FOLDER = "safety-copies"


def _root() -> Path:
    return settings.DATA_DIR / FOLDER


def new_folder(before: str) -> Path:
    _root().mkdir(exist_ok=True)
    prefix = f"before-{before}-{timezone.now():%Y%m%dT%H%M%SZ}-"
    return Path(tempfile.mkdtemp(prefix=prefix, dir=_root()))


def shared_twin(folder: Path) -> Path:
    """Its place in the shared folder, which may be on another disk, or itself if there is none."""
    return settings.SHARED_DIR / FOLDER / folder.name


def copy_database() -> Path:
    """Of SQLite. Each try at an upgrade gets its own, so a second never replaces the first."""
    folder = new_folder("upgrade")
    partial = folder / "incomplete"
    connection.ensure_connection()
    try:
        with closing(sqlite3.connect(partial)) as copy:
            connection.connection.backup(copy)
    except sqlite3.Error as error:
        shutil.rmtree(folder)
        raise LibraryError(
            f"The library was not upgraded, because a safety copy could not be made: {error}."
        ) from None
    return partial.rename(folder / Path(connection.settings_dict["NAME"]).name)


def delete_old() -> None:
    """Also what a restore that was killed left behind."""
    oldest = (timezone.now() - KEPT_FOR).timestamp()
    for place in {settings.DATA_DIR, settings.SHARED_DIR}:
        for folder in [*place.glob(f"{FOLDER}/before-*"), *place.glob(".restoring-*")]:
            if folder.stat().st_mtime < oldest:
                shutil.rmtree(folder)
