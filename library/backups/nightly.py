"""The scheduled backup, and whether the last one is recent enough."""

import errno
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import timezone

from library.backups import safety_copies
from library.backups.making import lacks_room, make_backup
from library.core.commands import Progress
from library.core.encryption import keyed_hash
from library.core.errors import LibraryError
from library.core.jobs import BULK, job_kind

BACK_UP = "back_up"
OLD_AFTER = timedelta(days=3)


def is_scheduled() -> bool:
    return bool(settings.BACKUP_PASSPHRASE)


def is_overdue(backed_up_at: datetime | None) -> bool:
    return backed_up_at is None or backed_up_at < timezone.now() - OLD_AFTER


def _prefix() -> str:
    """Names this library, so that two which share a folder never delete each other's backups."""
    return f"stackroom-{keyed_hash('backup name', '')[:8]}-"


def kept_backups() -> list[Path]:
    """The newest first."""
    return sorted(settings.BACKUP_DIR.glob(f"{_prefix()}*Z.backup"), reverse=True)


def _require_room() -> None:
    """It is tried again all day, so a try that is bound to fail is not begun."""
    folder, kept = settings.BACKUP_DIR, kept_backups()
    if kept and lacks_room(folder, kept[0].stat().st_size):
        cause = f"{folder} has less room than the last backup took."
        raise LibraryError(cause) from OSError(errno.ENOSPC, cause)


@job_kind(BACK_UP, queue=BULK, daily_at=time(1))
def back_up(progress: Progress) -> dict[str, Any]:
    if not is_scheduled():
        return {}
    try:
        settings.BACKUP_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise LibraryError(f"{settings.BACKUP_DIR} could not be made: {error.strerror}.") from None
    for left_by_a_killed_run in settings.BACKUP_DIR.glob(f".{_prefix()}*"):
        left_by_a_killed_run.unlink()
    _require_room()
    path = settings.BACKUP_DIR / f"{_prefix()}{timezone.now():%Y%m%dT%H%M%SZ}.backup"
    size = make_backup(
        path=path, passphrase=settings.BACKUP_PASSPHRASE, progress=progress, actor=None
    )
    earlier = [kept for kept in kept_backups() if kept != path]  # whatever the clock once said
    for surplus in earlier[settings.BACKUPS_KEPT - 1 :]:
        surplus.unlink()
    return {"file": path.name, "bytes": size}


@job_kind("delete_old_safety_copies", daily_at=time(2))
def delete_old_safety_copies(progress: Progress) -> None:
    safety_copies.delete_old()
