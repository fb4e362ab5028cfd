"""Model files, kept through Django's storage API."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.core.files.base import ContentFile
from django.core.files.storage import Storage, storages
from django.utils import timezone

from library.core.errors import LibraryError
from recommender.engine.bundle import FILE_NAMES, Bundle
from recommender.models import Generation, SharedWork

MODELS = "models"
TEXT_CACHE = f"{MODELS}/title-vectors.safetensors"
UNDER_WAY = "training"  # what a run needs only while it lasts, which backups leave out
TEXT_PARTS = f"{UNDER_WAY}/vectors"
UNFINISHED_FOR = timedelta(hours=1)


def _files() -> Storage:
    return storages["models"]


def _folder(generation: Generation) -> str:
    return f"{MODELS}/{generation.pk}"


def _names_in(folder: str) -> list[str]:
    with suppress(FileNotFoundError):
        return [f"{folder}/{name}" for name in sorted(_files().listdir(folder)[1])]
    return []


def _is_unfinished(name: str) -> bool:
    return "/." in name


def write_file(name: str, content: bytes) -> None:
    """A reader, or a run after a kill, finds the old content or the new."""
    _files().save(name, ContentFile(content))


def read_file(name: str) -> bytes:
    """A missing file reads as empty, which the engine treats like any other damage."""
    with suppress(FileNotFoundError), _files().open(name) as file:
        return file.read()
    return b""


def save_bundle(generation: Generation, bundle: Bundle) -> None:
    for name, content in bundle.to_files().items():
        write_file(f"{_folder(generation)}/{name}", content)


def load_bundle(generation: Generation) -> Bundle:
    return Bundle.from_files(
        {name: read_file(f"{_folder(generation)}/{name}") for name in FILE_NAMES}
    )


def delete_bundle(generation: Generation) -> None:
    for name in [*_names_in(_folder(generation)), _folder(generation)]:
        _files().delete(name)


def add_text_part(content: bytes) -> None:
    write_file(f"{TEXT_PARTS}/{uuid.uuid4()}.safetensors", content)


def text_parts() -> list[str]:
    return [name for name in _names_in(TEXT_PARTS) if not _is_unfinished(name)]


def replace_text_cache(content: bytes, parts: list[str]) -> None:
    """`content` takes in those parts. What a killed writer left half done goes too."""
    write_file(TEXT_CACHE, content)
    for name in parts:
        _files().delete(name)
    for name in filter(_is_unfinished, _names_in(MODELS) + _names_in(TEXT_PARTS)):
        with suppress(FileNotFoundError):
            if _files().get_modified_time(name) < timezone.now() - UNFINISHED_FOR:
                _files().delete(name)


@contextmanager
def lending(work: SharedWork, content: bytes) -> Iterator[None]:
    """A file for the workers who join this work. It replaces any that a killed run left."""
    for name in _names_in(f"{UNDER_WAY}/{work.kind}"):
        _files().delete(name)
    write_file(_lent(work), content)
    try:
        yield
    finally:
        _files().delete(_lent(work))


def read_lent(work: SharedWork) -> bytes:
    if not _files().exists(_lent(work)):
        raise LibraryError("STACKROOM_SHARED_DIR is not the folder that training writes to.")
    return read_file(_lent(work))


def _lent(work: SharedWork) -> str:
    return f"{UNDER_WAY}/{work.kind}/{work.pk}"
