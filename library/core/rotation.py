"""Moving everything that is encrypted to a new key, while the library stays open.

Ciphertext is known by its shape and by the fact that a key opens it, so it is found in any text or
JSON column and in any stored file. The key check is renewed last: while it is under an older key,
a rotation is unfinished.
"""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import connection, models, transaction
from django.db.models.functions import Cast
from filelock import FileLock, Timeout

from library.core import audit, keys
from library.core.commands import Progress
from library.core.encryption import encrypt_again, key_version
from library.core.errors import LibraryError
from library.core.models import Actor, Library
from library.core.pacing import Pace
from library.core.readiness import new_key_check
from library.core.tables.writing import replacing

KEYS_AT_A_TIME = 20_000
PAUSE_SECONDS = 0.5
_SEALED_FILE = re.compile(rb"\d{1,9}:[A-Za-z0-9+/]{38}")

BY_HAND = """The keys come from STACKROOM_KEYS, which this command cannot change. Nothing was done.
  1. Run `stackroom rotate_keys --print-new`. It prints the present keys and a new one.
  2. Stop every Stackroom process, set STACKROOM_KEYS to that text, and start them again.
  3. Run `stackroom rotate_keys` with the new STACKROOM_KEYS. The library can stay open."""


def is_unfinished() -> bool:
    key_check = Library.objects.values_list("key_check", flat=True).get()
    return key_version(key_check) < keys.reread_keys().newest


def rotate_keys(*, progress: Progress, actor: Actor) -> int:
    """Starts a rotation, or carries on an unfinished one. Returns the new key's version."""
    with _one_at_a_time():
        if not is_unfinished():
            _add_key()
        time.sleep(keys.REREAD_SECONDS * 1.5)  # until every process encrypts with it
        while _Sweep(progress).found_any():
            time.sleep(PAUSE_SECONDS)  # and again, for what was being written or was locked
        with transaction.atomic():
            Library.objects.update(key_check=new_key_check())
            audit.record(actor, "keys.rotated", version=keys.keyring().newest)
    return keys.keyring().newest


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Two at once would each add a different key under the same version."""
    try:
        with FileLock(settings.DATA_DIR / "rotation.lock", timeout=0):
            yield
    except Timeout:
        raise LibraryError("The keys are being rotated already.") from None


def _add_key() -> None:
    if settings.KEYS:
        raise LibraryError(BY_HAND)
    old = settings.KEY_FILE.stat()
    with replacing(settings.KEY_FILE) as file:
        file.write(keys.reread_keys().with_new_key().as_text().encode())
        _keep_owner(file.fileno(), old)
    keys.reread_keys()


def _keep_owner(descriptor: int, old: os.stat_result) -> None:
    """Run by root, this must not lock the library's own user out of a file."""
    if os.fstat(descriptor).st_uid != old.st_uid:
        os.fchown(descriptor, old.st_uid, old.st_gid)


class _Sweep:
    """One round of every table and file."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._pace = Pace()
        self._found = False

    def found_any(self) -> bool:
        tables = [model for model in apps.get_models() if _text_fields(model)]
        for done, model in enumerate(tables):
            self._renew_table(model, done / len(tables))
        for path in Path(settings.MEDIA_ROOT).rglob("[!.]*"):
            with suppress(FileNotFoundError):
                self._found |= path.is_file() and _renew_file(path)
        return self._found

    def _renew_table(self, model: type[models.Model], fraction: float) -> None:
        rows = _rows_that_look_old(model).values_list("pk", flat=True)
        page = list(rows[:KEYS_AT_A_TIME])
        while page:
            for batch in self._pace.batches(page):
                self._progress(fraction, f"Encrypting {model._meta.verbose_name_plural}")
                self._pace.commit(partial(self._renew_rows, model, batch))
            page = list(rows.filter(pk__gt=page[-1])[:KEYS_AT_A_TIME])

    def _renew_rows(self, model: type[models.Model], pks: list[Any]) -> None:
        """Never waits for a row, so it cannot deadlock with a desk."""
        fields, quote = _text_fields(model), connection.ops.quote_name
        rows = model._base_manager.filter(pk__in=pks).select_for_update(
            skip_locked=True, no_key=True
        )
        locked = list(rows.order_by().values_list("pk", *map(_as_stored, fields)))
        self._found |= len(locked) < len(pks)
        changes = []
        for pk, *stored in locked:
            renewed = [text and encrypt_again(text) for text in stored]
            if renewed != stored:
                changes.append([*renewed, model._meta.pk.get_db_prep_value(pk, connection)])
        if changes:
            self._found = True
            columns = ", ".join(f"{quote(str(field.column))} = %s" for field in fields)
            table, key = quote(model._meta.db_table), quote(str(model._meta.pk.column))
            with connection.cursor() as cursor:
                cursor.executemany(f"UPDATE {table} SET {columns} WHERE {key} = %s", changes)


def _text_fields(model: type[models.Model]) -> list[models.Field]:
    return [
        field
        for field in model._meta.local_concrete_fields
        if isinstance(field, models.CharField | models.TextField | models.JSONField)
        and not (field.primary_key or model._meta.proxy)
        and (model, field.name) != (Library, "key_check")
    ]


def _as_stored(field: models.Field) -> Cast:
    return Cast(field.name, models.TextField())


def _rows_that_look_old(model: type[models.Model]) -> models.QuerySet:
    aliases, looks_old = {}, models.Q(pk__in=[])
    for field in _text_fields(model):
        name = f"stored_{field.name.strip('_')}"
        aliases[name] = _as_stored(field)
        lookup, quote = (
            ("contains", '"') if isinstance(field, models.JSONField) else ("startswith", "")
        )
        for version in keys.keyring().older:
            looks_old |= models.Q((f"{name}__{lookup}", f"{quote}{version}:"))
    return model._base_manager.alias(**aliases).filter(looks_old).order_by("pk")


def _renew_file(path: Path) -> bool:
    """An encrypted file is a line of ciphertext for each block."""
    with path.open("rb") as file, suppress(_Untouched):
        if not _SEALED_FILE.match(file.read(64)):
            return False
        file.seek(0)
        lines = (line.decode("latin-1") for line in file)
        if not any(encrypt_again(line) != line for line in lines):
            return False
        file.seek(0)
        old = os.fstat(file.fileno())
        with replacing(path) as renewed:
            for line in file:
                renewed.write(encrypt_again(line.decode("latin-1")).encode("latin-1"))
            _keep_owner(renewed.fileno(), old)
            if not (path.exists() and os.path.samestat(old, path.stat())):
                raise _Untouched
        os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))  # its age decides when it goes
    return True


class _Untouched(Exception):
    """The library replaced or deleted the file meanwhile, and that stands."""
