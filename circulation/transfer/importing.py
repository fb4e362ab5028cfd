"""Adding and updating loans from a file. See `identity` for what makes a loan the same loan."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, partial
from itertools import count
from pathlib import Path

from django.utils.translation import gettext as _

from circulation.models import Loan
from circulation.services.history import forget_if_asked
from circulation.transfer import identity, stand_ins
from circulation.transfer.columns import LAYOUT
from circulation.transfer.identity import Kept, as_rows
from circulation.transfer.open_loans import Shelves, move_copies
from circulation.transfer.references import References
from circulation.transfer.rows import OPEN, PAST, BadRow, Fields, LoanReader, UnknownCard
from library.core.commands import Progress
from library.core.errors import LibraryError
from library.core.models import Actor
from library.core.pacing import Pace
from library.core.tables.bulk import inserter, one_of
from library.core.tables.importing import NEW, Importer, Report, Step, Write, import_path
from library.core.tables.ledger import PagedLedger
from library.core.tables.reading import Options, Row
from readers.cards import cards_over_time
from readers.models import StoppedCard

RETURN_FIELDS = ("returned_at", "returned_local_date", "returned_local_hour")


def import_loans(
    path: Path | str,
    options: Options | None = None,
    *,
    history: bool = False,
    actor: Actor = None,
    progress: Progress | None = None,
) -> Report:
    return import_path(LoanImporter(history=history), path, options, actor, progress)


@dataclass
class Batch:
    new: list[Fields] = field(default_factory=list)
    changed: dict[int, Fields] = field(default_factory=dict)
    lent: list[Fields] = field(default_factory=list)
    taken_back: list[Fields] = field(default_factory=list)


class LoanImporter(Importer):
    name = "loans"
    subjects = ("loans",)
    layout = LAYOUT

    def __init__(self, *, history: bool = False, keep_unknown: bool = False) -> None:
        """`keep_unknown` takes past loans whose reader has left or whose book is discarded."""
        if keep_unknown and not history:
            raise LibraryError(
                _("Only past loans can do without their reader or book: add --history.")
            )
        self._named = References()
        self._reader = LoanReader(self._named, history=history, keep_unknown=keep_unknown)
        self._had_stand_ins, self._needs_stand_ins = stand_ins.any_stand_ins(), False
        self._occasions, self._keys = PagedLedger(), identity.OccasionKeys()
        self._cards = cards_over_time(StoppedCard.objects.values_list("reader", flat=True))
        self._has_open_loans = False

    def check(self, rows: list[Row]) -> None:
        self._named.look_up(rows)
        keyed, strangers = [], []
        named = (row.values for row in rows if {"record_id", "barcode"} & row.values.keys())
        former = (
            stand_ins.ids_of_stand_ins(map(stand_ins.stand_in_for, named))
            if self._had_stand_ins
            else {}
        )
        for line, values in rows:
            try:
                loan = self._reader.fields(values)
            except UnknownCard as unknown:
                strangers.append((line, values["card_number"], unknown))
                continue
            except BadRow as bad:
                self.reject(line, bad.field, bad.cause)
                continue
            keyed.append((self._key_of(loan, values, former), (line, loan)))
            self._has_open_loans |= loan["state"] == OPEN
        self._reject_unless_erased(strangers)
        keyed = self._as_first_imported(keyed)
        with self._occasions.editing([key for key, _row in keyed]) as occasions:
            for key, row in keyed:
                if key not in occasions:
                    occasions[key] = [row]
                elif self._is_another_loan(Row(*row), as_rows(occasions[key])):
                    occasions[key].append(row)

    def check_together(self) -> None:
        self._named.forget()  # writing has better use for the memory

    def _key_of(self, loan: Fields, values: Fields, former: dict[str, int]) -> str:
        card = self._named.card_hash(values.get("card_number", ""))
        moment = loan.get("exact") or loan["borrowed_at"]
        if "exact" in loan:
            self.report.notes[_("Rows whose reader has left, counted without them")] += 1
        if "stand_in" in loan:
            self.report.notes[_("Rows whose book is discarded, counted all the same")] += 1
            self._needs_stand_ins = True
            return identity.occasion(card, loan["stand_in"], moment)
        if former and (stand_in := stand_ins.stand_in_for(values)) in former:
            # The book has been catalogued since this loan was counted without it.
            key = identity.occasion(card, stand_in, moment)
            if Loan.objects.filter(import_key=identity.import_key(key, 0)).exists():
                loan["title_id"] = former[stand_in]
                loan.pop("copy_id", None)
                return key
        return self._keys.of(card, loan["title_id"], moment)

    def _as_first_imported(self, keyed: list[tuple[str, Kept]]) -> list[tuple[str, Kept]]:
        """A loan that has been forgotten is known only by the card under which it came in."""
        if not (cards := self._cards):
            return keyed
        choices = {
            key: [key, *(self._key_under(card, loan) for card in cards[loan["reader_id"]])]
            for key, (_line, loan) in keyed
            if loan.get("reader_id") in cards
        }
        firsts = {identity.import_key(key, 0): key for keys in choices.values() for key in keys}
        loans = Loan.objects.filter(import_key__in=one_of(firsts))
        held = {firsts[str(key)] for key in loans.values_list("import_key", flat=True)}
        former = {key: next((k for k in keys if k in held), key) for key, keys in choices.items()}
        return [(former.get(key, key), row) for key, row in keyed] if former else keyed

    def _key_under(self, card: str, loan: Fields) -> str:
        if "stand_in" in loan:
            return identity.occasion(card, loan["stand_in"], loan["borrowed_at"])
        return self._keys.of(card, loan["title_id"], loan["borrowed_at"])

    def _find_stand_ins(self, occasions: dict[str, list[Kept]]) -> None:
        loans = [loan for rows in occasions.values() for _n, loan in rows if "stand_in" in loan]
        ids = stand_ins.ids_of_stand_ins((loan["stand_in"] for loan in loans), create=self.writing)
        for loan in loans:
            loan["title_id"] = ids.get(loan["stand_in"], 0)

    def _reject_unless_erased(self, strangers: list[tuple[int, str, UnknownCard]]) -> None:
        """A file that was right before a reader was erased must still be taken."""
        keys, occasions = [], dict[str, list[Kept]]()
        for line, card_number, unknown in strangers:
            loan, card = unknown.loan, self._named.card_hash(card_number)
            keys.append(self._keys.of(card, loan["title_id"], loan["borrowed_at"]))
            occasions[keys[-1]] = [(line, loan | {"reader_id": 0})]
        held = self._held_at_first.of(occasions) if occasions else {}
        for key, (line, _card, unknown) in zip(keys, strangers, strict=True):
            if any(loan["reader_id"] is None for loan in held.get(key, ())):
                self.report.notes[_("Loans of erased readers, left as they are")] += 1
            else:
                self.reject(line, unknown.field, unknown.cause)

    @cached_property
    def _held_at_first(self) -> identity.HeldLoans:
        return identity.HeldLoans()

    def _is_another_loan(self, row: Row, others: list[Row]) -> bool:
        """One copy cannot be out twice at once, so a second row for it repeats or contradicts."""
        has_card = "reader_id" in row.values or "exact" in row.values
        copy_id = row.values.get("copy_id") if has_card else None
        for other in others if copy_id and not _back_at_once(row.values) else ():
            if other.values.get("copy_id") == copy_id and not _back_at_once(other.values):
                state = (row if "returned_at" in row.values else other).values["state"]
                if not self.contradicts(
                    Row(row.line, row.values | {"state": other.values["state"]}), other, _("loan")
                ):
                    other.values.update(row.values, state=state)
                    self.report.notes[_("Repeated rows, counted once")] += 1
                return False
        if len(others) >= identity.MAX_LOANS_AT_ONCE:
            self.reject(row.line, "", _("Too many rows have this reader, title and time."))
            return False
        return True

    def needs_rehearsal(self) -> bool:
        return self._has_open_loans

    def may_plan_ahead(self) -> bool:
        return not self._has_open_loans

    def finish(self) -> None:
        pace = Pace()
        for reader_id in sorted(self._named.keeping_no_history):
            pace.commit(partial(forget_if_asked, reader_id))

    def steps(self) -> list[Step]:
        """Returns free their copies first, and named copies go before those left to be chosen."""
        self._held, self._shelves = identity.HeldLoans(), Shelves()
        turns = range(3) if self._has_open_loans else [None]
        return [Step(self._occasions, partial(self._plan, turn)) for turn in turns]

    def _plan(self, turn: int | None, entries: list[tuple[str, list[Kept]]]) -> Write | None:
        occasions = {key: rows for key, rows in entries if turn is None or turn == _turn(rows)}
        if self._needs_stand_ins:
            self._find_stand_ins(occasions)
        held, batch = self._held.of(occasions), Batch()
        if turn:
            self._shelves.look_up(loan for (_line, loan), *_others in occasions.values())
        for key, rows in occasions.items():
            if not turn and len(rows) == 1 and not held.get(key):  # nearly every row of a history
                _line, new = rows[0]
                new["import_key"] = identity.import_key(key, 0)
                batch.new.append(new)
                continue
            loans = held.get(key, [])
            taken = {loan["import_key"] for loan in loans}
            free_keys = (k for n in count() if (k := identity.import_key(key, n)) not in taken)
            for row, loan in identity.pair(as_rows(rows), loans):
                try:
                    if loan is None:
                        self._add(row.values, batch)
                        row.values["import_key"] = next(free_keys)
                    else:
                        self._change(loan, row.values, batch)
                except BadRow as bad:
                    self.reject(row.line, bad.field, bad.cause)
        self.report.counts["loans"][NEW] += len(batch.new)
        insert = inserter(Loan, batch.new)

        def write() -> None:
            move_copies(lent=batch.lent, taken_back=batch.taken_back)
            for pk, changes in batch.changed.items():
                Loan.objects.filter(pk=pk).update(**changes)
            insert()

        return write if batch.new or batch.changed else None

    def _add(self, loan: Fields, batch: Batch) -> None:
        if loan["state"] == OPEN:
            loan |= self._shelves.lend(loan)
            batch.lent.append(loan)
        batch.new.append(loan)

    def _change(self, loan: Fields, given: Fields, batch: Batch) -> None:
        changes = _changes(loan, given) if loan["reader_id"] else {}  # unlinked loans stay so
        if changes.get("state") == OPEN:
            changes |= self._shelves.lend(loan | changes)
            batch.lent.append(loan | changes)
        elif "state" in changes and loan["state"] == OPEN:
            self._shelves.take_back(loan)
            batch.taken_back.append(loan)
        if changes:
            batch.changed[loan["id"]] = changes
        self.count("loans", exists=True, changes=changes)


def _turn(rows: list[Kept]) -> int:
    return max(0 if loan["state"] != OPEN else 1 if "copy_id" in loan else 2 for _n, loan in rows)


def _back_at_once(loan: Fields) -> bool:
    """Whether it came back within the second, or the day, that the file gives for its start."""
    if loan["local_hour"] is None:
        return loan.get("returned_local_date") == loan["local_date"]
    return loan.get("returned_at") == loan["borrowed_at"]


def _changes(loan: Fields, given: Fields) -> Fields:
    """A file may add to a loan and correct it, but an old file cannot undo the desk's work."""

    def differs(name: str) -> bool:
        held = loan[name]
        held = identity.to_the_second(held) if isinstance(held, datetime) else held
        return name in given and given[name] != held

    changes: Fields = {}
    if loan["copy_id"] is None and "copy_id" in given:
        changes |= {"copy_id": given["copy_id"], "branch_id": given["branch_id"]}
    renewed_since = loan["rule_id"] and loan["renewals"] > given.get("renewals", 0)
    if not renewed_since:
        changes |= {name: given[name] for name in ("due_at", "renewals") if differs(name)}
    if "due_at" in changes and (
        loan["recalled_at"] or (loan["due_was_moved"] and changes["due_at"] < loan["due_at"])
    ):
        del changes["due_at"]
    if any(map(differs, RETURN_FIELDS)):
        changes |= {name: given[name] for name in RETURN_FIELDS}
        changes["returned_at"] = max(given["returned_at"], loan["borrowed_at"])
    if "returned_at" in given and loan["state"] in (OPEN, PAST):
        changes["state"] = given["state"]
    elif given["state"] == OPEN and loan["state"] == PAST:
        changes["state"] = OPEN
    return changes
