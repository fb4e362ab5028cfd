from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from library.backups import passphrases, safety_copies
from library.backups.restoring import restore_backup, verify_backup
from library.core.commands import cleaning_up_when_terminated, progress_bar


class Command(BaseCommand):
    help = "Make a library from a backup, on SQLite or PostgreSQL."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        choice = parser.add_mutually_exclusive_group()
        choice.add_argument(
            "--overwrite", "--force", action="store_true", help="replace the library that is here"
        )
        choice.add_argument("--check", action="store_true", help="only read the file through")

    def handle(self, *, file: Path, overwrite: bool, check: bool, **options: Any) -> None:
        passphrase, set_aside = passphrases.ask(twice=False), None
        with cleaning_up_when_terminated(), progress_bar() as progress:
            if check:
                manifest = verify_backup(file, passphrase, progress)
            else:
                manifest, set_aside = restore_backup(
                    path=file, passphrase=passphrase, overwrite=overwrite, progress=progress
                )
        made = f"{manifest.made_at[:16].replace('T', ' ')} UTC"
        if check:
            self.stdout.write(f"The backup of {made} is whole.")
            return
        self.stdout.write(f"The library is restored as it was at {made}.")
        if set_aside:
            folders = dict.fromkeys([set_aside, safety_copies.shared_twin(set_aside)])
            places = " and ".join(str(folder) for folder in folders if folder.exists())
            self.stdout.write(f"The files that it replaced are in {places}")
        self.stdout.write("Next: stackroom serve")
