"""Work for every kind of job, in proportion to the library. These run inside it.

Each function sets the work up and returns the job's arguments. They run in this order, on one
library, so a later job also finds what the earlier ones left.
"""

import os
from collections.abc import Callable
from dataclasses import asdict
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.db.models import Model
from django.utils import timezone

from catalog.models import PurchaseRequest, WantedTitle
from circulation.models import AnsweredRequest, Hold, LendingSettings, Loan, Rule, SpecialDays
from library.backups import safety_copies
from library.core import clock
from library.core.models import Attempt, Job, Library, User
from library.core.tables.bulk import inserter
from library.staff.imports import vault
from library.staff.imports.uploads import Upload
from readers.models import Reader
from readers.services import account_of
from recommender.models import Preferences

Arguments = dict[str, Any]

CHORES: dict[str, Callable[[Path], Arguments | None]] = {}


def chore(prepare: Callable[[Path], Arguments | None]) -> Callable[[Path], Arguments | None]:
    """It is named for its kind of job, and is given the folder of the university's files."""
    CHORES[prepare.__name__] = prepare
    return prepare


def _long_ago() -> datetime:
    return timezone.now() - timedelta(days=400)


def _newest_readers(one_in: int) -> list[Reader]:
    readers = Reader.objects.exclude(email_hash="").order_by("-entry_year", "pk")
    return list(readers[: Reader.objects.count() // one_in])


def _leave_rows(model: type[Model], key: str, **fields: object) -> None:
    """One for every ten readers."""
    rows = [{key: f"old {number}", **fields} for number in range(Reader.objects.count() // 10)]
    inserter(model, rows)()


def _backdate(path: Path | str) -> None:
    os.utime(path, (_long_ago().timestamp(),) * 2)


@chore
def follow_calendar(files: Path) -> Arguments:
    """The library closes for a week, ten days from now."""
    first, last = (clock.today() + timedelta(days=days) for days in (10, 16))
    SpecialDays.objects.create(name="Holiday", first_day=first, last_day=last)
    return {"first_day": str(first), "last_day": str(last)}


@chore
def remind_readers(files: Path) -> None:
    """Loans renew themselves on their last day, and no overdue loan has had its notice."""
    Rule.objects.update(auto_renew_days=1)


@chore
def close_the_day(files: Path) -> None:
    """A quarter of the holds expire, 2% of open loans are lost, and a day's loans are forgotten."""
    today, holds, lent = clock.today(), Hold.objects.waiting(), Loan.objects.open()
    lapsed = list(holds.order_by("pk").values_list("pk", flat=True))[::4]
    holds.filter(pk__in=lapsed).update(not_needed_after=today - timedelta(days=1))
    due = lent.order_by("due_at").values_list("due_at", flat=True)[lent.count() // 50]
    Rule.objects.update(lost_after_days=max(1, (timezone.now() - (due or _long_ago())).days))
    returns = Loan.objects.exclude(returned_local_date=None).order_by("returned_local_date")
    last_day = returns.values_list("returned_local_date", flat=True)[Loan.objects.count() // 2000]
    LendingSettings(pk=1, retention_days=(today - (last_day or today)).days).save()
    _leave_rows(AnsweredRequest, "key", at=_long_ago())


@chore
def send_notices(files: Path) -> None:
    """All that the jobs before it raised."""


@chore
def pack_report_columns(files: Path) -> None:
    """The pages that the jobs before it changed."""


@chore
def regrade_loans(files: Path) -> Arguments:
    """The academic year starts a month later."""
    before = Library.objects.get().academic_year_starts
    Library.objects.update(academic_year_starts=before + 1)
    return {"before": before, "after": before + 1}


@chore
def score_interest(files: Path) -> None:
    """Every loan and title."""


@chore
def mail_activation_code(files: Path) -> Arguments:
    return {"reader_id": Reader.objects.exclude(email_hash="").earliest("pk").pk}


@chore
def mail_intake_codes(files: Path) -> Arguments:
    return {"reader_ids": [reader.pk for reader in _newest_readers(one_in=100)]}


@chore
def mail_purchase_news(files: Path) -> Arguments:
    wanted = WantedTitle.objects.create(
        key="wanted", title="Emma", last_wanted_on=clock.today(), state=WantedTitle.State.ARRIVED
    )
    PurchaseRequest.objects.bulk_create(
        PurchaseRequest(wanted=wanted, user=account_of(reader))
        for reader in _newest_readers(one_in=1000)
    )
    return {"wanted_id": wanted.pk}


@chore
def send_digests(files: Path) -> None:
    Preferences.objects.bulk_create(
        Preferences(reader=reader, digest=True) for reader in _newest_readers(one_in=200)
    )


@chore
def forget_old_searches(files: Path) -> None:
    _leave_rows(WantedTitle, "key", title="Emma", last_wanted_on=_long_ago().date())


@chore
def tidy(files: Path) -> None:
    _leave_rows(Job, "signature", kind="tidy", state=Job.State.DONE, finished_at=_long_ago())
    _leave_rows(Attempt, "key", expires_at=_long_ago())
    _leave_rows(Session, "session_key", session_data="x" * 300, expire_date=_long_ago())


@chore
def import_file(files: Path) -> Arguments:
    """The registry's whole list of readers again, through the browser."""
    upload = Upload("readers", User.objects.filter(role="admin").earliest("pk").pk, "list", "en")
    with (files / "readers.csv").open("rb") as file:
        vault.store(upload.name(), file)
    return {"upload": asdict(upload), "options": {}}


@chore
def delete_old_uploads(files: Path) -> None:
    with (files / "readers.csv").open("rb") as file:
        vault.store("abandoned", file)
    _backdate(default_storage.path(f"{vault.FOLDER}/abandoned"))


@chore
def delete_old_safety_copies(files: Path) -> None:
    folder = safety_copies.new_folder("upgrade")
    (folder / "copy").write_bytes((files / "books.csv").read_bytes())
    _backdate(folder)


@chore
def clear_remnants(files: Path) -> None:
    """The log that the jobs before it wrote."""


@chore
def back_up(files: Path) -> None:
    """The whole library."""


def write_scans(path: Path) -> None:
    """During an outage, one open loan in fifty came back."""
    barcodes = list(Loan.objects.open().order_by("pk").values_list("copy__barcode", flat=True))
    now = timezone.now().isoformat(" ", "seconds")
    lines = [f"{now},return,{barcode}\n" for barcode in barcodes[::50]]
    path.write_text("".join(["scanned_at,action,barcode\n", *lines]))
