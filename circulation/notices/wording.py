"""The text of a notice. A template only has $names filled in, so it cannot run anything."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from string import Template

from django.urls import reverse
from django.utils.formats import date_format
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from circulation.models import Hold, Loan, Notice, NoticeItem, NoticeKind, NoticeTemplate
from circulation.notices.raising import occasion_of
from circulation.templatetags.lending import due
from library.core.languages import writing_to
from library.core.models import Library

FRAME = _("Dear $name,\n\n%(lead)s\n\n$items\n\nYour account: $link\n\n$library")
BUILT_IN = {
    NoticeKind.DUE_SOON: (
        _("Due soon at $library"),
        _("These loans are due soon. Please return or renew them."),
    ),
    NoticeKind.OVERDUE: (
        _("Overdue at $library"),
        _("These loans are overdue. Please return or renew them."),
    ),
    NoticeKind.HOLD_READY: (
        _("Ready for you at $library"),
        _("What you asked for is ready to be picked up."),
    ),
    NoticeKind.RECALL: (
        _("Please return a loan to $library"),
        _("Another reader needs these. They cannot be renewed, and may now be due sooner."),
    ),
    NoticeKind.NOT_RENEWED: (
        _("Not renewed at $library"),
        _("These loans could not be renewed automatically."),
    ),
    NoticeKind.LOST: (
        _("A loan from $library is counted as lost"),
        _("These loans are counted as lost. You can still bring them back."),
    ),
}


def template_for(kind: str) -> NoticeTemplate:
    """In the language that is active."""
    subject, lead = BUILT_IN[NoticeKind(kind)]
    which = {"kind": kind, "language": get_language()}
    built_in = NoticeTemplate(**which, subject=str(subject), body=str(FRAME) % {"lead": lead})
    return NoticeTemplate.objects.filter(**which).first() or built_in


def is_still_true(item: NoticeItem) -> bool:
    if hold := item.hold:
        is_same_arrival = item.occasion.startswith(occasion_of(item.kind, hold))
        return hold.state == Hold.State.READY and is_same_arrival
    loan = item.loan
    if loan is None or item.kind == NoticeKind.LOST:
        return loan is not None and loan.state == Loan.State.LOST
    if loan.state != Loan.State.OPEN:
        return False
    if item.kind == NoticeKind.RECALL:
        return loan.recalled_at is not None
    if item.kind == NoticeKind.OVERDUE:
        return loan.is_overdue
    return item.occasion.startswith(occasion_of(item.kind, loan))


def line_for(about: Loan | Hold, reason: str = "") -> str:
    facts = {"title": " ".join(str(about.title).split()), "barcode": about.copy or "–"}
    if isinstance(about, Hold):
        day = date_format(about.pickup_by, "WEEKDAY_DATE_FORMAT") if about.pickup_by else "–"
        facts |= {"branch": about.pickup_branch.name, "day": day}
        return str(_("%(title)s: at %(branch)s until %(day)s.")) % facts
    line = str(_("%(title)s (%(barcode)s): due %(day)s.")) % (facts | {"day": due(about.due_at)})
    return f"{line} {reason}".strip()


@dataclass(frozen=True)
class Letter:
    subject: str
    body: str


def letters_for(items_of: Mapping[Notice, Iterable[NoticeItem]]) -> dict[Notice, Letter]:
    """An overdue notice lists all that is late, with what was in an earlier one."""
    overdue = [notice.reader_id for notice in items_of if notice.kind == NoticeKind.OVERDUE]
    loans = Loan.objects.overdue().filter(reader__in=overdue).select_related("title", "copy")
    late: dict[int | None, list[Loan]] = defaultdict(list)
    for loan in loans.order_by("due_at", "pk"):
        late[loan.reader_id].append(loan)
    letters, templates = {}, {}
    for notice, items in items_of.items():
        with writing_to(notice.reader.user):
            if (which := (notice.kind, get_language())) not in templates:
                templates[which] = template_for(notice.kind)
            lines = (
                map(line_for, late[notice.reader_id])
                if notice.kind == NoticeKind.OVERDUE
                else (line_for(about, i.reason) for i in items if (about := i.loan or i.hold))
            )
            letters[notice] = _letter(notice, templates[which], lines)
    return letters


def _letter(notice: Notice, template: NoticeTemplate, lines: Iterable[str]) -> Letter:
    library = Library.current()
    page = "my_holds" if notice.kind == NoticeKind.HOLD_READY else "my_loans"
    values = {
        "name": notice.reader.name or _("reader"),
        "items": "\n".join(f"- {line}" for line in dict.fromkeys(lines)),
        "library": library.name,
        "link": library.address + reverse(f"circulation:{page}"),
    }
    subject = Template(template.subject).safe_substitute(values)
    return Letter(" ".join(subject.split())[:200], Template(template.body).safe_substitute(values))
