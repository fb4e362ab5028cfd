import json
from argparse import ArgumentParser
from datetime import date
from typing import Any

from library.core.commands import BulkCommand, progress_bar
from library.core.jobs import run_now
from recommender.evaluation.tables import Table, introduction, tables
from recommender.jobs import EVALUATE


class Command(BulkCommand):
    help = "Compare all the models on this library's own loans. Readers' lists do not change."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--since",
            type=date.fromisoformat,
            metavar="YYYY-MM-DD",
            help="hold out the loans from this day on, in place of the latest tenth",
        )
        parser.add_argument(
            "--papers",
            action="store_true",
            help="also run the papers' protocols: leave one out, and the errors in interest",
        )
        parser.add_argument("--json", action="store_true", help="print JSON in place of tables")

    def handle(self, since: date | None, papers: bool, **options: Any) -> None:
        with progress_bar() as progress:
            day = since.isoformat() if since else None
            result = run_now(EVALUATE, progress, since=day, papers_protocols=papers).result
        if result["text_model_error"]:
            self.stderr.write(f"Measured without the text model. {result['text_model_error']}")
        if options["json"]:
            self.stdout.write(json.dumps(result, indent=2))
        else:
            self.stdout.write("\n\n".join([introduction(result), *map(_as_text, tables(result))]))


def _as_text(table: Table) -> str:
    """A row's intervals stand on a line of their own, under their means."""
    lines = [table.headings]
    for row in table.rows:
        lines += filter(any, map(list, zip(*row, strict=True)))
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    laid_out = (
        "  ".join([name.ljust(first), *map(str.rjust, figures, widths)]).rstrip()
        for name, *figures in lines
    )
    return "\n".join([table.title, *table.notes, *laid_out])
