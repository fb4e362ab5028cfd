"""From a row of a loans file to the fields of a loan."""

from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from catalog.models.titles import STAND_IN_PREFIX
from circulation.models import Loan
from circulation.transfer.references import References
from circulation.transfer.stand_ins import stand_in_for
from library.core import clock
from library.core.models import Library
from readers.study_years import year_of_study

OPEN, RETURNED, PAST = Loan.State.OPEN.value, Loan.State.RETURNED.value, Loan.State.PAST.value
NOTED_IN = {Loan.State.LOST.value: "lost_at", Loan.State.CLAIMED.value: "claimed_at"}
END_OF_DAY = time(23, 59, 59)
CLOCKS_MAY_DIFFER_BY = timedelta(days=1)
DAYS_REMEMBERED = 20_000

Fields = dict[str, Any]


class BadRow(Exception):
    def __init__(self, field: str, cause: str) -> None:
        self.field, self.cause = field, cause


class UnknownCard(BadRow):
    def __init__(self, cause: str, loan: Fields) -> None:
        super().__init__("card_number", cause)
        self.loan = loan


def moment_of(value: date) -> datetime:
    """A time without a zone is the library's, and a date alone is its start."""
    moment = value if isinstance(value, datetime) else datetime.combine(value, time.min)
    return moment.replace(tzinfo=moment.tzinfo or clock.zone()).astimezone(UTC)


class LoanReader:
    """Beside a loan's own fields it may give `stand_in`, and `exact` for a departed reader."""

    def __init__(self, named: References, *, history: bool, keep_unknown: bool = False) -> None:
        """`named` must have looked a row up before `fields` is asked about it."""
        self._history, self._keep_unknown = history, keep_unknown
        self._zone = clock.zone()
        self._year_starts = Library.current().academic_year_starts
        self._now = timezone.now()
        self._latest = self._now + CLOCKS_MAY_DIFFER_BY
        self._steady_day = lru_cache(DAYS_REMEMBERED)(self._midnights)
        self._end_of = lru_cache(DAYS_REMEMBERED)(self._last_second)
        self._readers, self._copies, self._titles = named.readers, named.copies, named.titles

    def fields(self, values: dict[str, Any]) -> Fields:
        """Only what the row gives: an absent field must erase nothing."""
        fields: Fields = {}
        self._add_book(fields, values)
        self._add_times(fields, values)
        fields["state"] = self._state(values)
        if "renewals" in values:
            fields["renewals"] = values["renewals"]
        if "card_number" in values:
            self._add_reader(fields, values["card_number"])
        elif values.get("state", OPEN) == OPEN and not self._keep_unknown:
            # An export has no card for an unlinked loan, and says that it has ended.
            raise BadRow("card_number", _("This may not be empty."))
        else:
            self._coarsen(fields)
        if fields["state"] in NOTED_IN:
            fields[NOTED_IN[fields["state"]]] = self._now
        return fields

    def _coarsen(self, fields: Fields) -> None:
        """As unlinking does: the hour is kept for statistics, and the moment is not."""
        fields["borrowed_at"] = self._placed(fields["local_date"])[0]
        if "returned_at" in fields:
            fields["returned_at"] = self._placed(fields["returned_local_date"])[0]

    def _add_reader(self, fields: Fields, card_number: str) -> None:
        reader = self._readers.get(card_number)
        if reader is None and self._keep_unknown:
            fields["exact"] = fields["borrowed_at"]
            self._coarsen(fields)
            return
        if reader is None:
            cause = _("No reader has this card. Import the readers first.")
            raise UnknownCard(self._unknown("card_number", cause).cause, fields)
        _card, fields["reader_id"], fields["college_id"], fields["reader_type_id"], entered = reader
        fields["grade"] = year_of_study(entered, fields["local_date"], self._year_starts)

    def _unknown(self, field: str, cause: str) -> BadRow:
        way_out = _("To count such loans all the same, use --keep-unknown.")
        return BadRow(field, f"{cause} {way_out}" if self._history else cause)

    def _add_book(self, fields: Fields, values: dict[str, Any]) -> None:
        is_stand_in = values.get("record_id", "").startswith(STAND_IN_PREFIX)
        if is_stand_in or (self._keep_unknown and ("record_id" in values or "barcode" in values)):
            known: dict[str, Any] = {"record_id": self._titles, "barcode": self._copies}
            found = {name: values[name] for name in known if values.get(name) in known[name]}
            if not found:
                fields["stand_in"] = stand_in_for(values)
                return
            values = found
        if "record_id" in values:
            fields["title_id"] = self._titles.get(values["record_id"])
            if fields["title_id"] is None:
                raise self._unknown("record_id", _("No title has this id. Import the books first."))
        if "barcode" in values:
            if (copy := self._copies.get(values["barcode"])) is None:
                raise self._unknown(
                    "barcode", _("No copy has this barcode. Import the books first.")
                )
            fields["copy_id"], title_id, fields["branch_id"] = copy
            if fields.setdefault("title_id", title_id) != title_id:
                raise BadRow("barcode", _("This copy belongs to another title than the record id."))
        if not fields:
            raise BadRow("", _("A loan needs a barcode or a record id."))

    def _midnights(self, day: date) -> tuple[datetime, datetime, date] | None:
        """A day's start on the wall and in UTC, unless the clocks change during it."""
        start, end = (datetime.combine(day, at, self._zone) for at in (time.min, time.max))
        if len({at.replace(fold=fold).utcoffset() for at in (start, end) for fold in (0, 1)}) > 1:
            return None
        return start.replace(tzinfo=None), start.astimezone(UTC), day

    def _last_second(self, day: date) -> datetime:
        return self._placed(datetime.combine(day, END_OF_DAY))[0]

    def _placed(self, value: date, *, fold: int = 0) -> tuple[datetime, date, int | None]:
        """The moment, with its local date and hour. A date alone has no hour."""
        if not isinstance(value, datetime):
            return datetime.combine(value, time.min, self._zone).astimezone(UTC), value, None
        if value.tzinfo is None and (steady := self._steady_day(value.date())):
            on_wall, in_utc, day = steady
            return in_utc + (value - on_wall), day, value.hour
        if value.tzinfo is None:
            value = datetime.combine(value, value.time(), self._zone)
        moment = (value.replace(fold=1) if fold else value).astimezone(UTC)
        wall = moment.astimezone(self._zone)
        return moment, wall.date(), wall.hour

    def _add_times(self, fields: Fields, values: dict[str, Any]) -> None:
        if "borrowed_at" not in values:
            raise BadRow("borrowed_at", _("This may not be empty."))
        borrowed, fields["local_date"], fields["local_hour"] = self._placed(values["borrowed_at"])
        fields["borrowed_at"] = borrowed
        if borrowed > self._latest:
            raise BadRow("borrowed_at", _("This is in the future."))
        if due := values.get("due_at"):
            is_moment = isinstance(due, datetime)
            fields["due_at"] = self._placed(due)[0] if is_moment else self._end_of(due)
        if "returned_at" in values:
            returned, day, hour = self._placed(values["returned_at"])
            if returned < borrowed:  # unless it is in the hour that repeats when clocks go back
                returned, day, hour = self._placed(values["returned_at"], fold=1)
            if hour is None and day == fields["local_date"]:
                returned = borrowed
            if returned < borrowed:
                raise BadRow("returned_at", _("The return is before the loan."))
            if returned > self._latest:
                raise BadRow("returned_at", _("This is in the future."))
            fields["returned_at"] = returned
            fields["returned_local_date"], fields["returned_local_hour"] = day, hour

    def _state(self, values: dict[str, Any]) -> str:
        state = values.get("state", OPEN)
        if state not in (OPEN, RETURNED, PAST) and not self._history:
            return state
        if "returned_at" in values:
            return RETURNED
        return OPEN if state == OPEN and not self._history else PAST
