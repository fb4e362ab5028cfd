from typing import Any

from analytics.columns import packing, triggers
from analytics.interest import score_titles
from library.core.commands import BulkCommand


class Command(BulkCommand):
    help = "Make again everything that the reports keep, from the library's own tables."

    def handle(self, **options: Any) -> None:
        triggers.create()
        packing.discard_stored_pages()
        packing.mark_everything_stale()
        packing.pack_stale_pages()
        score_titles()
        self.stdout.write("The reports are rebuilt.")
