"""What the import and export commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from itertools import islice
from pathlib import Path
from typing import IO, Any

from library.core import audit
from library.core.commands import BulkCommand, progress_bar
from library.core.errors import LibraryError
from library.core.models import Library
from library.core.tables.dates import DAY_FIRST, MONTH_FIRST
from library.core.tables.importing import Importer, InvalidRows, Report, opened, run_import
from library.core.tables.reading import Options
from library.core.tables.writing import replacing

MAX_PROBLEMS_SHOWN = 1000
AWAITS_GO_LIVE = (
    "Notices and ageing to lost wait until an administrator goes live. When every file is in, "
    "sign in as one, open Moving in, check the counts and press Go live."
)


def _field_and_heading(text: str) -> tuple[str, str]:
    name, equals, heading = text.partition("=")
    if not equals:
        raise ArgumentTypeError("write it as FIELD=HEADER, such as title=Name")
    return name.strip(), heading.strip()


class ImportCommand(BulkCommand):
    def importer(self, options: dict[str, Any]) -> Importer:
        raise NotImplementedError

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", type=Path)
        add("--dry-run", action="store_true", help="count what would change, and write nothing")
        add("--skip-invalid", action="store_true", help="import the valid rows and list the rest")
        add("--encoding", help="such as utf-8, gb18030 or windows-1252")
        add(
            "--column",
            action="append",
            default=[],
            type=_field_and_heading,
            metavar="FIELD=HEADER",
            help="which column holds a field; FIELD= leaves the field out",
        )
        add("--date-order", choices=[DAY_FIRST, MONTH_FIRST], help="how to read 01/02/2024")
        add("--rejected", type=Path, metavar="FILE", help="save the invalid rows to this file")

    def handle(self, **given: Any) -> None:
        options = Options(
            dry_run=given["dry_run"],
            skip_invalid=given["skip_invalid"],
            encoding=given["encoding"],
            date_order=given["date_order"],
            columns=dict(given["column"]),
        )
        if given["rejected"] and given["rejected"].resolve() == given["file"].resolve():
            raise LibraryError("--rejected must not name the file that is being imported.")
        with opened(given["file"]) as file:
            try:
                with progress_bar() as progress:
                    report = run_import(self.importer(given), file, options, None, progress)
            except InvalidRows as refusal:
                self._show_problems(refusal.report, given["rejected"])
                if options.dry_run:
                    self._show_counts(refusal.report, options)
                raise
            self._show_problems(report, given["rejected"])
        self._show_counts(report, options)
        if Library.current().awaits_go_live and not options.dry_run:
            self.stderr.write(AWAITS_GO_LIVE, style_func=str)

    def _show_problems(self, report: Report, rejected: Path | None) -> None:
        self.stderr.write(f"Read as {report.records.description}.", style_func=str)
        for remark in islice(report.remarks(), MAX_PROBLEMS_SHOWN):
            self.stderr.write(remark, style_func=str)
        problems = report.problems()
        for problem in islice(problems, MAX_PROBLEMS_SHOWN):
            self.stderr.write(problem)
        if more := sum(1 for _problem in problems):
            self.stderr.write(f"There are {more} more. --rejected FILE saves them all.")
        if rejected:
            with replacing(rejected) as file:
                report.write_rejected(file)

    def _show_counts(self, report: Report, options: Options) -> None:
        for subject, counts in report.totals().items():
            outcomes = ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
            self.stdout.write(f"{subject.capitalize()}: {outcomes}")
        if skipped := len(report.rejected):
            self.stdout.write(f"Invalid rows left out: {skipped}")
        for note, count in report.notes.items():
            self.stdout.write(f"{note}: {count}")
        if report.money:
            self.stdout.write("Money: {in_file} in the file, {loaded} taken".format(**report.money))
        if unused := report.records.unused_headings():
            self.stderr.write(f"Columns not used: {', '.join(unused)}", style_func=str)
        if options.dry_run:
            self.stdout.write("This was a dry run: nothing was written.")


class ExportCommand(BulkCommand):
    name: str

    def export(self, file: IO[bytes], suffix: str) -> int:
        raise NotImplementedError

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--output", type=Path, required=True, metavar="FILE")

    def handle(self, *, output: Path, **options: Any) -> None:
        suffix = output.suffix.lower()
        if suffix in (".xlsx", ".xls", ".ods"):
            raise LibraryError("Exports are CSV, which spreadsheets open. End the name with .csv.")
        with replacing(output) as file:
            count = self.export(file, suffix)
        audit.record(None, f"{self.name}.exported", rows=count)
        self.stderr.write(f"Records written to {output}: {count}", style_func=str)
