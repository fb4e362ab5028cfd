"""A storage in which a file is never seen half written."""

from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from library.core.tables.writing import replacing


class WholeFileStorage(FileSystemStorage):
    """Saving under a name that is taken replaces that file in one step, as an object store does."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File) -> str:
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.writelines(content.chunks())
        return name
