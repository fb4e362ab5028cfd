from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from library.core import keys, rotation
from library.core.commands import BulkCommand, progress_bar


class Command(BulkCommand):
    help = "Encrypt all personal data with a new key. Run it again to resume."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--print-new",
            action="store_true",
            help="only print the next value for STACKROOM_KEYS",
        )

    def handle(self, *, print_new: bool, **options: Any) -> None:
        if print_new:
            if not settings.KEYS:
                raise CommandError("This library has a key file, so it needs no --print-new.")
            self.stdout.write(keys.keyring().with_new_key().as_text())
            return
        with progress_bar() as progress:
            version = rotation.rotate_keys(progress=progress, actor=None)
        self.stdout.write(f"Everything is encrypted with key {version}.")
        self.stdout.write("Next: make a backup, and renew any other copy of the keys.")
