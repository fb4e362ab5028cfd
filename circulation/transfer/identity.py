"""Telling which loan a row is about.

An occasion is one reader taking one title at one second. It nearly always has one loan, but has
several when copies were lent together, so its loans are numbered and paired with rows by copy.
An import key is the occasion's keyed hash and that number. It leaves out the return and the copy,
which a later file may add, and it outlives the link to the reader.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, datetime, timedelta
from functools import cached_property

from django.db.models import Max, Min, Q, QuerySet

from catalog.models import MergedTitle
from circulation.import_keys import occasion
from circulation.models import Loan, OtherOccasion
from circulation.transfer.rows import OPEN, Fields
from library.core.tables.bulk import one_of
from library.core.tables.reading import Row

MAX_LOANS_AT_ONCE = 1024
_TAKEN_OVER = Q(import_key__isnull=False, rule__isnull=False)  # imported while it was still out


# A row's line and loan in the ledger, where a plain tuple is pickled far quicker than a `Row`.
Kept = tuple[int, Fields]


def as_rows(kept: list[Kept]) -> list[Row]:
    return list(map(Row._make, kept))


def import_key(occasion: str, number: int) -> str:
    return f"{occasion}{number:03x}"


class OccasionKeys:
    """A loan imported before its title was merged away has the key of that former title."""

    def __init__(self) -> None:
        self._former_ids: dict[int, list[int]] = defaultdict(list)
        for kept_id, former_id in MergedTitle.objects.values_list("kept", "former_id"):
            self._former_ids[kept_id].append(former_id)

    def of(self, card_hash: str, title_id: int, borrowed_at: datetime) -> str:
        for former_id in self._former_ids.get(title_id, ()):
            former = occasion(card_hash, former_id, borrowed_at)
            if Loan.objects.filter(import_key=import_key(former, 0)).exists():
                return former
        return occasion(card_hash, title_id, borrowed_at)


def to_the_second(moment: datetime) -> datetime:
    return moment.replace(microsecond=0)


def _who_what_when(loan: Fields) -> tuple[int | None, int, datetime]:
    return loan.get("reader_id"), loan["title_id"], to_the_second(loan["borrowed_at"])


class HeldLoans:
    """Finds the loans that the library had when the import began."""

    def __init__(self) -> None:
        span = Loan.objects.aggregate(
            first=Min("borrowed_at"),
            last=Max("borrowed_at"),
            last_id=Max("pk"),
            taken_over=Min("local_date", filter=_TAKEN_OVER),
        )
        self._last_id, self._first_taken_over = span["last_id"], span["taken_over"] or date.max
        self._paired_by_day: set[int] = set()
        self._first = span["first"] and to_the_second(span["first"])
        self._last = span["last"] and span["last"] + timedelta(hours=25)  # unlinking moves it back

    def of(self, kept: Mapping[str, list[Kept]]) -> dict[str, list[Fields]]:
        if self._first is None:
            return {}
        occasions = {key: as_rows(rows) for key, rows in kept.items()}
        held = self._by_key(occasions)
        # A loan made here has no key, and one whose card has since changed has another.
        unexplained = {
            _who_what_when(rows[0].values): key
            for key, rows in occasions.items()
            if self._first <= rows[0].values["borrowed_at"] <= self._last
            and "exact" not in rows[0].values
            and (key not in held or any(loan is None for _row, loan in pair(rows, held[key])))
        }
        for loan in self._like(unexplained):
            key = unexplained.get(_who_what_when(loan))
            if key and all(loan["id"] != other["id"] for other in held[key]):
                held[key].append(loan)
        departed = [key for key, rows in occasions.items() if "exact" in rows[0].values]
        unlinked = [*unexplained.values(), *(key for key in departed if key not in held)]
        for other in OtherOccasion.objects.filter(key__in=one_of(unlinked)).select_related("loan"):
            held[other.key].append(vars(other.loan))
        self._add_unlinked({key: occasions[key] for key in unlinked}, held)
        self._add_less_exact({k: rows for k, rows in occasions.items() if k not in held}, held)
        return held

    def _add_less_exact(
        self, occasions: Mapping[str, list[Row]], held: dict[str, list[Fields]]
    ) -> None:
        """A loan still out may be in two files, one of which gives only its day or its minute."""
        rows = [
            (key, row)
            for key, each in occasions.items()
            for _line, row in each
            if (row["state"] == OPEN or row["local_date"] >= self._first_taken_over)
            and "reader_id" in row
        ]
        if not rows:
            return
        loans = self._made_from(min(row["local_date"] for _key, row in rows)).filter(
            reader__in=one_of(row["reader_id"] for _key, row in rows),
            title__in=one_of(row["title_id"] for _key, row in rows),
            pk__lte=self._last_id,
        )
        by_day: dict[tuple[object, ...], list[Fields]] = defaultdict(list)
        for loan in loans.exclude(import_key=None).order_by("pk").values():
            by_day[loan["reader_id"], loan["title_id"], loan["local_date"]].append(dict(loan))
        for key, row in rows:
            for other in by_day[row["reader_id"], row["title_id"], row["local_date"]]:
                if other["id"] not in self._paired_by_day and _is_less_exactly(row, other):
                    self._paired_by_day.add(other["id"])
                    held[key].append(other)
                    break

    def _add_unlinked(
        self, occasions: Mapping[str, list[Row]], held: dict[str, list[Fields]]
    ) -> None:
        """A loan made here and since unlinked has only its copy and its hour to be known by."""
        wanted = {
            (row["copy_id"], row["local_date"], row["local_hour"]): key
            for key, rows in occasions.items()
            for _line, row in rows
            if "copy_id" in row and ("reader_id" in row or "exact" in row)
        }
        copies = one_of(copy_id for copy_id, _day, _hour in wanted)
        for loan in Loan.objects.filter(copy__in=copies, reader=None, import_key=None).values():
            if key := wanted.get((loan["copy_id"], loan["local_date"], loan["local_hour"])):
                held[key].append(dict(loan))

    @cached_property
    def _first_ids(self) -> list[tuple[date, int]]:
        return list(Loan.objects.values_list("local_date").annotate(Min("pk")).order_by())

    def _made_from(self, day: date) -> QuerySet[Loan]:
        """At least the loans of that local day and after. A bound on the id, unlike one on the
        time, lets SQLite pass over a title's earlier loans in its index without reading them."""
        ids = (pk for each, pk in self._first_ids if each >= day)
        return Loan.objects.filter(pk__gte=min(ids, default=self._last_id))

    def _by_key(self, occasions: Iterable[str]) -> dict[str, list[Fields]]:
        held: dict[str, list[Fields]] = defaultdict(list)
        wanted, number = {import_key(key, 0): key for key in occasions}, 0
        while wanted:
            found = list(Loan.objects.filter(import_key__in=one_of(wanted)).values())
            keys = [wanted[str(loan["import_key"])] for loan in found]
            for key, loan in zip(keys, found, strict=True):
                held[key].append(dict(loan))
            number += 1
            wanted = {import_key(key, number): key for key in keys}
        return held

    def _like(self, wanted: Iterable[tuple[int | None, int, datetime]]) -> list[Fields]:
        if not wanted:
            return []
        readers, titles, moments = zip(*wanted, strict=True)
        whose = Q(reader__in=one_of(pk for pk in readers if pk))
        loans = self._made_from(min(moments).date() - timedelta(days=1)).filter(
            whose | Q(reader=None) if None in readers else whose,
            title__in=one_of(titles),
            borrowed_at__range=(min(moments), max(moments) + timedelta(seconds=1)),
        )
        return sorted((dict(loan) for loan in loans.values()), key=lambda loan: loan["id"])


def _is_less_exactly(row: Fields, loan: Fields) -> bool:
    """A loan that came back on the day itself may have been followed by another."""
    if row["state"] != OPEN and not loan["rule_id"]:
        return False
    if row["local_date"] in (row.get("returned_local_date"), loan["returned_local_date"]):
        return False
    earlier, later = sorted([row["borrowed_at"], loan["borrowed_at"]])
    has_only_a_day = None in (row["local_hour"], loan["local_hour"])
    return (has_only_a_day or earlier == later.replace(second=0)) and _likeness(row, loan) >= 0


def pair(rows: list[Row], loans: list[Fields]) -> list[tuple[Row, Fields | None]]:
    """Each row of an occasion with its loan, if it has one. The surest pairs are made first."""
    paired: dict[int, Fields] = {}
    free = list(loans)
    for least in (3, 2, 1, 0) if loans else ():
        for index, row in enumerate(rows):
            fitting = (loan for loan in free if _likeness(row.values, loan) >= least)
            if index not in paired and (loan := next(fitting, None)):
                paired[index] = loan
                free.remove(loan)
    return [(row, paired.get(index)) for index, row in enumerate(rows)]


def _likeness(row: Fields, loan: Fields) -> int:
    copy_id, returned = row.get("copy_id"), loan["returned_at"]
    if copy_id and loan["copy_id"] not in (copy_id, None):
        return -1
    same_return = row.get("returned_at") == (returned and to_the_second(returned))
    return 2 * (copy_id is not None and copy_id == loan["copy_id"]) + same_return
