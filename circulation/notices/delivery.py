"""Gathering what readers must be told into one notice of each kind a day, and sending it."""

import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from smtplib import SMTPDataError, SMTPRecipientsRefused

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse

from circulation.locks import lock
from circulation.models import Notice, NoticeItem
from circulation.notices.wording import Letter, is_still_true, letters_for
from library.core import audit, clock
from library.core.jobs import TryLater
from library.core.models import Actor
from library.core.pacing import paced
from readers.models import Reader

State = Notice.State
TURN_SECONDS = 1.0  # suggestions share this worker
PERMANENT = 500  # SMTP replies from here up will not change


def with_subjects(items: QuerySet[NoticeItem]) -> QuerySet[NoticeItem]:
    subjects = ["loan__title", "loan__copy", "hold__title", "hold__copy", "hold__pickup_branch"]
    return items.select_related(*subjects).order_by("pk")


def deliver_for_a_while() -> bool:
    """Whether everything that can go today has gone."""
    # Left by a run that was killed. Their items are gathered again.
    Notice.objects.filter(state=State.SENDING).delete()
    had_one = Notice.objects.filter(
        reader=OuterRef("reader"), kind=OuterRef("kind"), day=clock.today()
    )
    waiting = NoticeItem.objects.filter(~Exists(had_one), notice=None)
    groups = list(waiting.values_list("reader", "kind").distinct().order_by("kind", "reader"))
    if groups and settings.MAIL_IS_SET_UP:
        reverse("circulation:my_loans")  # a worker's first link loads every view: not under a lock
    server, stop_at = get_connection(), time.monotonic() + TURN_SECONDS
    try:
        for reader_id, kind in paced(groups):
            if _deliver(reader_id, kind, server) and time.monotonic() > stop_at:
                return False
    finally:
        with suppress(OSError):
            server.close()
    return True


def _deliver(reader_id: int, kind: str, server: BaseEmailBackend) -> bool:
    """False if the mail server has put this one off."""
    notice, letter = _gather(reader_id, kind)
    if notice is None or letter is None:
        return True
    row = Notice.objects.filter(pk=notice.pk)
    try:
        state = _send(letter, notice.reader.email, server)
    except OSError as error:  # its own message may name the address
        row.delete()
        raise TryLater(f"The mail server cannot be reached ({type(error).__name__}).") from None
    if state is None:
        row.delete()
    else:
        row.update(state=state)
    return state is not None


@transaction.atomic
def _gather(reader_id: int, kind: str) -> tuple[Notice | None, Letter | None]:
    """The notice, and its letter if it is to be mailed."""
    lock(readers=[reader_id])
    waiting = NoticeItem.objects.filter(reader=reader_id, kind=kind, notice=None)
    found = list(with_subjects(waiting))
    items = [item for item in found if is_still_true(item)]
    waiting.filter(pk__in=[item.pk for item in found if item not in items]).delete()
    if not items:
        return None, None
    reader = Reader.objects.get(pk=reader_id)
    by_mail = settings.MAIL_IS_SET_UP and reader.email
    notice, is_new = Notice.objects.get_or_create(
        reader=reader,
        kind=kind,
        day=clock.today(),
        defaults={"state": State.SENDING if by_mail else State.TO_PRINT},
    )
    if not is_new:
        return None, None
    waiting.filter(pk__in=[item.pk for item in items]).update(notice=notice)
    return notice, letters_for({notice: items})[notice] if by_mail else None


def _send(letter: Letter, address: str, server: BaseEmailBackend) -> str | None:
    """The notice's new state. What can never be mailed is printed; None means later."""
    server.open()
    message = EmailMessage(letter.subject, letter.body, to=[address], connection=server)
    message.extra_headers["Auto-Submitted"] = "auto-generated"
    try:
        message.send()
    except SMTPRecipientsRefused as refusal:
        code = min(code for code, _text in refusal.recipients.values())
    except SMTPDataError as refusal:
        code = refusal.smtp_code
    except ValueError:  # not an address at all
        code = PERMANENT
    else:
        return State.SENT
    return State.TO_PRINT if code >= PERMANENT else None


def letters(notices: Iterable[Notice]) -> list[tuple[Notice, Letter]]:
    """As they would read now. One with nothing left to say is passed over."""
    by_id = {notice.pk: notice for notice in notices}
    true: dict[int | None, list[NoticeItem]] = defaultdict(list)
    for item in filter(is_still_true, with_subjects(NoticeItem.objects.filter(notice__in=by_id))):
        true[item.notice_id].append(item)
    said = {notice: true[pk] for pk, notice in by_id.items() if pk in true}
    return list(letters_for(said).items())


def _true_items(notice: Notice) -> list[NoticeItem]:
    return [item for item in with_subjects(notice.items.all()) if is_still_true(item)]


def to_print() -> QuerySet[Notice]:
    return (
        Notice.objects.filter(state=State.TO_PRINT)
        .select_related("reader__user", "reader__college")
        .order_by("pk")
    )


@transaction.atomic
def mark_printed(*, ids: Iterable[int], actor: Actor) -> int:
    count = to_print().filter(pk__in=ids).update(state=State.PRINTED)
    audit.record(actor, "notices.printed", count=count)
    return count


def drop_needless_letters() -> None:
    """Take off the printable list what has been dealt with, or said again since."""
    newer = to_print().filter(reader=OuterRef("reader"), kind="overdue", pk__gt=OuterRef("pk"))
    for notice in paced(to_print().annotate(is_repeated=Exists(newer))):
        if (notice.kind == "overdue" and notice.is_repeated) or not _true_items(notice):
            Notice.objects.filter(pk=notice.pk).update(state=State.NEEDLESS)
