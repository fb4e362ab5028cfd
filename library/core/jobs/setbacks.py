"""Failures that are no fault of the job's, and that pass: a lost database, a full disk."""

import errno
import sqlite3
from datetime import timedelta

from django.db import connection

from library.core.errors import LibraryError

DATABASE = "The database was not available."
DISK = "The disk is full, or cannot be written to."

FIRST_PAUSE = timedelta(seconds=5)
LONGEST_PAUSE = timedelta(minutes=15)

_SYSTEM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.ESTALE}
_SQLITE = {
    sqlite3.SQLITE_BUSY: DATABASE,
    sqlite3.SQLITE_FULL: DISK,
    sqlite3.SQLITE_IOERR: DISK,
}
# Classes of SQLSTATE: no connection, a deadlock, no resources, a shutdown, a failing disk.
# A connection that was cut has no code at all.
_POSTGRESQL = {"", "08", "40", "53", "57", "58"}


def setback_behind(error: BaseException) -> str | None:
    """Its cause in words, or None for an error that trying again would not mend."""
    link: BaseException | None = error
    while link:
        if cause := _cause(link):
            return str(error) if isinstance(error, LibraryError) else cause
        # Also what `from None` hides, and what a failing clean-up has covered.
        link = link.__cause__ or link.__context__
    return None


def _cause(error: BaseException) -> str | None:
    if isinstance(error, OSError):
        return DISK if error.errno in _SYSTEM else None
    if isinstance(error, sqlite3.Error):  # on PostgreSQL too, since imports keep scratch tables
        return _SQLITE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
    if isinstance(error, connection.Database.OperationalError):  # type: ignore[attr-defined]
        return DATABASE if (error.sqlstate or "")[:2] in _POSTGRESQL else None
    return None


def pause_after(tries: int) -> timedelta:
    return min(FIRST_PAUSE * 2 ** min(tries - 1, 20), LONGEST_PAUSE)
