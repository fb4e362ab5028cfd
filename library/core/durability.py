"""A commit returns only once it is on the disk, so that a confirmed loan survives a power cut."""

from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper


def wait_for_the_disk(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """SQLite's `synchronous` is in the settings. Past Django's cursor, so no page counts it."""
    if connection.vendor == "sqlite":
        connection.connection.execute("PRAGMA fullfsync=ON")  # macOS's fsync stops at the cache
    else:
        # A shared server may be tuned for speed. Any other value is kept: some wait for a standby.
        connection.connection.execute(
            "SELECT set_config('synchronous_commit', 'on', false) "
            "WHERE current_setting('synchronous_commit') = 'off'"
        )
