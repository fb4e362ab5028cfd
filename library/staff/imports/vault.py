"""Uploads and what imports say about them: encrypted on disk, and gone within a day."""

import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone
from django.utils.translation import gettext as _

from library.core.encryption import decrypt, encrypt
from library.core.errors import LibraryError

FOLDER = "imports"
KEPT_FOR = timedelta(hours=23)  # with an hourly sweep
BLOCK_BYTES = 256 * 1024


class Gone(LibraryError):
    def __init__(self) -> None:
        super().__init__(_("This file is no longer kept. Upload it again."))


def _path(name: str) -> str:
    return f"{FOLDER}/{name}"


def store(name: str, file: IO[bytes]) -> None:
    file.seek(0)
    with tempfile.TemporaryFile() as sealed:
        while block := file.read(BLOCK_BYTES):
            sealed.write(encrypt(block.decode("latin-1")).encode() + b"\n")
        delete(name)
        default_storage.save(_path(name), File(sealed))


@contextmanager
def storing(name: str) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as clear:
        yield clear
        store(name, clear)


def exists(name: str) -> bool:
    return default_storage.exists(_path(name))


def unsealed(name: str) -> IO[bytes]:
    """In clear, in a file that has no name on disk and ends when it is closed."""
    try:
        sealed = default_storage.open(_path(name))
    except FileNotFoundError:
        raise Gone from None
    clear = tempfile.TemporaryFile()  # noqa: SIM115
    with sealed:
        for line in iter(sealed.readline, b""):
            clear.write(decrypt(line.decode().strip()).encode("latin-1"))
    clear.seek(0)
    return clear


def delete(name: str) -> None:
    default_storage.delete(_path(name))


def delete_expired(but_for: Collection[str]) -> None:
    if not default_storage.exists(FOLDER):
        return
    for name in set(default_storage.listdir(FOLDER)[1]).difference(but_for):
        if default_storage.get_modified_time(_path(name)) < timezone.now() - KEPT_FOR:
            delete(name)
