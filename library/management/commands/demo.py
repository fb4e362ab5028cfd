import os
import subprocess
import tempfile
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from library.serving.listener import DEFAULT_PORT, LOOPBACK, Listener
from library.serving.supervisor import exit_on_termination, python_command, serve, with_this_package
from library.setup import machine_time_zone

# The sample must never reach a real library's database, broker, files or readers' mailboxes.
NOT_INHERITED = {
    "DATABASE_URL",
    "EMAIL_URL",
    "REDIS_URL",
    "STACKROOM_BACKUP_DIR",
    "STACKROOM_BACKUP_PASSPHRASE",
    "STACKROOM_KEYS",
    "STACKROOM_SHARED_DIR",
    "STACKROOM_URL",
}


class Command(BaseCommand):
    help = "Serve a sample library, made afresh in a temporary folder."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=DEFAULT_PORT)

    def handle(self, *, port: int, **options: Any) -> None:
        listener = Listener(LOOPBACK, port)
        listener.require_free()
        exit_on_termination()
        with tempfile.TemporaryDirectory(prefix="stackroom-demo-") as folder:
            environment = {name: os.environ[name] for name in os.environ.keys() - NOT_INHERITED}
            environment |= {"STACKROOM_DATA_DIR": folder, "TZ": machine_time_zone()}
            built = subprocess.run(
                python_command("library.demo"),
                env=with_this_package(environment),
                stdout=subprocess.PIPE,
                text=True,
            )
            if built.returncode:
                raise CommandError("The sample library could not be built.")

            def announce() -> None:
                self.stdout.write(f"\nThe sample library is at {listener.address}/")
                self.stdout.write("Its books are real; its readers and loans are simulated.\n\n")
                self.stdout.write(built.stdout)
                self.stdout.write(f"\nCtrl-C stops it and deletes {folder}")
                self.stdout.flush()

            serve(listener, environment, announce)
