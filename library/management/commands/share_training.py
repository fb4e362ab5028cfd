from typing import Any

from django.conf import settings
from django.core.management import CommandError

from library.core.commands import LibraryCommand
from library.serving.process import worker
from recommender.sharing import SHARES


class Command(LibraryCommand):
    help = "Run a worker that takes shares of the library's training, usually on another machine."

    def handle(self, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("Set REDIS_URL to the library's own, here and on its main machine.")
        if not settings.SHARED_DIR.is_dir():
            raise CommandError(
                f"There is no folder {settings.SHARED_DIR}. Set STACKROOM_SHARED_DIR to the "
                "folder that this machine shares with the library's main one."
            )
        settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.stdout.write("Waiting for shares of training (Ctrl-C stops it)")
        self.stdout.flush()
        worker(SHARES)
