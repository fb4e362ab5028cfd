"""The run that every import shares: check the whole file, then write it in short batches."""

import shutil
import tempfile
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from operator import call
from pathlib import Path
from typing import IO, Any, ClassVar, NamedTuple, Protocol

from django.db import IntegrityError, connection
from django.dispatch import Signal
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from library.core import audit
from library.core.commands import Progress
from library.core.errors import LibraryError
from library.core.models import Actor
from library.core.pacing import Pace
from library.core.tables.bulk import chunks, tuned_for_bulk
from library.core.tables.columns import Layout
from library.core.tables.ledger import Ledger, PagedLedger
from library.core.tables.reading import Options, Problem, Row, Table
from library.core.tables.writing_behind import writing_behind

ROWS_AT_ONCE = 2000
CHECKING_SHARE = 0.4
WORTH_A_THREAD = 5000  # entries
OUTCOMES = NEW, CHANGED, UNCHANGED = "new", "changed", "unchanged"

Write = Callable[[], None]

# With the importer's `name`, after an import that changed something. No transaction is open.
import_written = Signal()


class Records(Protocol):
    """What an import reads: a table, or a file of MARC records."""

    description: str  # how it was read: the encoding, the sheet or the format
    suffix: str  # of the file that `write_rejected` writes

    def rows(self) -> Iterator[Row | list[Problem]]: ...

    def share_read(self) -> float: ...

    def place(self, problem: Problem) -> str: ...

    def unused_headings(self) -> list[str]: ...

    def write_rejected(self, causes: Iterable[tuple[int, str]], file: IO[bytes]) -> None: ...


@dataclass
class Report:
    records: Records
    # By subject, then outcome: counts["titles"]["new"].
    counts: dict[str, Counter[str]]
    rows: int = 0  # that the file held, valid or not
    money: dict[str, Decimal] = field(default_factory=dict)  # "in_file" and "loaded"
    notes: Counter[str] = field(default_factory=Counter)  # a remark, and how many rows it is about
    rejected: Ledger = field(default_factory=Ledger)  # the problems of each line
    remarked: Ledger = field(default_factory=Ledger)  # likewise, for what was imported in part

    def problems(self) -> Iterator[str]:
        for _line, problems in self.rejected.items(by_key=True):
            yield from map(self._worded, problems)

    def remarks(self) -> Iterator[str]:
        for _line, problems in self.remarked.items(by_key=True):
            yield from map(self._worded, problems)

    def _worded(self, problem: Problem) -> str:
        return f"{self.records.place(problem)}: {problem.cause}"

    def write_rejected(self, file: IO[bytes]) -> None:
        """The rejected rows as the file had them, to correct and import again."""
        causes = (
            (line, " ".join(map(self._worded, problems)))
            for line, problems in self.rejected.items(by_key=True)
        )
        self.records.write_rejected(causes, file)

    def totals(self) -> dict[str, dict[str, int]]:
        return {name: {o: count[o] for o in OUTCOMES} for name, count in self.counts.items()}

    def summary(self) -> dict[str, Any]:
        """What may be stored in clear: it quotes nothing from the file."""
        return {
            "rows": self.rows,
            "rejected": len(self.rejected),
            "counts": self.totals(),
            "notes": list(self.notes.items()),
            "money": {name: str(amount) for name, amount in self.money.items()},
        }


class InvalidRows(LibraryError):
    def __init__(self, report: Report) -> None:
        self.report = report
        count = len(report.rejected)
        super().__init__(
            ngettext(
                "%(count)d row is invalid, so nothing was imported. "
                "Correct it, or use --skip-invalid to import the rest.",
                "%(count)d rows are invalid, so nothing was imported. "
                "Correct them, or use --skip-invalid to import the rest.",
                count,
            )
            % {"count": count}
        )


class Overtaken(LibraryError):
    def __init__(self) -> None:
        super().__init__(
            _(
                "Someone changed the same records during the import. What was written is sound: "
                "import the file again to finish it."
            )
        )


class Step(NamedTuple):
    entries: Ledger | PagedLedger
    # Compares entries with the library, counts them, and returns what would have to be written.
    plan: Callable[[list[Any]], Write | None]


class Importer(ABC):
    name: ClassVar[str]
    subjects: ClassVar[tuple[str, ...]]
    layout: ClassVar[Layout]

    report: Report
    actor: Actor
    writing = False  # whether the plans now being made will be carried out

    def open(self, file: IO[bytes], options: Options) -> Records:
        return Table(file, self.layout, options)

    @abstractmethod
    def check(self, rows: list[Row]) -> None:
        """Reject each row, or keep it in a ledger. Writes nothing to the library."""

    def check_together(self) -> None:  # noqa: B027
        """Called once every row is checked, for what only the whole file can show."""

    @abstractmethod
    def steps(self) -> list[Step]:
        """Called afresh for each pass over the ledgers."""

    def needs_rehearsal(self) -> bool:
        """Whether planning can still reject rows, so that it must be tried before any writing."""
        return False

    def may_plan_ahead(self) -> bool:
        """Whether a batch can be planned before the last is written."""
        return False

    def finish(self) -> None:  # noqa: B027
        """Called once everything is written."""

    def reject(self, line: int, field: str, cause: str) -> None:
        self.reject_all([Problem(line, field, cause)])

    def reject_all(self, problems: list[Problem]) -> None:
        line = problems[0].line
        earlier = self.report.rejected.load([line]).get(line, [])
        self.report.rejected.save({line: list(dict.fromkeys(earlier + problems))})

    def place_of(self, row: Row) -> str:
        return self.report.records.place(Problem(row.line, "", ""))

    def contradicts(self, row: Row, earlier: Row | None, key: str) -> bool:
        """Rejects a row that disagrees with an earlier one about the same thing."""
        for name in differences(earlier.values, row.values) if earlier else ():
            if earlier and name in earlier.values:
                cause = _("%(place)s has the same %(key)s but another value here.")
                self.reject(row.line, name, cause % {"place": self.place_of(earlier), "key": key})
                return True
        return False

    def count(self, subject: str, *, exists: bool, changes: object) -> None:
        self.report.counts[subject][NEW if not exists else CHANGED if changes else UNCHANGED] += 1


def merged(earlier: Row | None, row: Row) -> Row:
    return Row(earlier.line, earlier.values | row.values) if earlier else row


def differences(held: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in given.items() if held.get(name) != value}


@contextmanager
def opened(path: Path | str) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        try:
            file: IO[bytes] = stack.enter_context(Path(path).open("rb"))
        except OSError as error:
            raise LibraryError(f"{path} could not be read: {error.strerror}.") from None
        if not file.seekable():  # a pipe
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
        yield file


def import_path(
    importer: Importer,
    path: Path | str,
    options: Options | None,
    actor: Actor,
    progress: Progress | None,
) -> Report:
    with opened(path) as file:
        return run_import(importer, file, options or Options(), actor, progress or _unwatched)


def _unwatched(fraction: float, step: str) -> None:
    pass


@tuned_for_bulk()
def run_import(
    importer: Importer, file: IO[bytes], options: Options, actor: Actor, progress: Progress
) -> Report:
    """Safe to run again: whatever an interrupted run wrote is then found unchanged."""
    records = importer.open(file, options)
    report = importer.report = Report(records, {name: Counter() for name in importer.subjects})
    importer.actor = actor
    for chunk in chunks(records.rows(), ROWS_AT_ONCE):
        report.rows += len(chunk)
        for problems in chunk:
            if isinstance(problems, list):
                importer.reject_all(problems)
        importer.check([row for row in chunk if isinstance(row, Row)])
        progress(CHECKING_SHARE * records.share_read(), _("Checking"))
    importer.check_together()
    if options.dry_run or importer.needs_rehearsal():
        for step in importer.steps():
            for entries in chunks(step.entries.items(), ROWS_AT_ONCE):
                step.plan(entries)
                progress(CHECKING_SHARE, _("Comparing"))
    if len(report.rejected) and not options.skip_invalid:
        raise InvalidRows(report)
    if not options.dry_run:
        _write(importer, actor, progress)
    return report


def _write(importer: Importer, actor: Actor, progress: Progress) -> None:
    report, pace = importer.report, Pace()
    report.counts = {name: Counter() for name in importer.subjects}
    importer.writing = True
    steps = importer.steps()
    total, done, started = sum(len(step.entries) for step in steps), 0, False
    behind = importer.may_plan_ahead() and total > WORTH_A_THREAD and not connection.in_atomic_block
    try:
        with writing_behind() if behind else nullcontext(call) as carry_out:
            for step in steps:
                for entries in pace.batches(step.entries.items()):
                    write = step.plan(entries)
                    if write and not started:
                        started = True
                        audit.record(actor, f"{importer.name}.import_started")
                    carry_out(partial(pace.commit, write))
                    done += len(entries)
                    progress(CHECKING_SHARE + (1 - CHECKING_SHARE) * done / total, _("Writing"))
    except IntegrityError:  # its message would quote the row
        raise Overtaken from None
    importer.finish()
    if started or any(count[NEW] for count in report.counts.values()):
        audit.record(actor, f"{importer.name}.imported", **report.summary())
        import_written.send(Importer, name=importer.name)
