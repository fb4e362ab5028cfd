"""Who viewed or changed a reader."""

from datetime import datetime, time
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext_lazy as _

from circulation.models.calendars import BELIEVABLE_DAY
from library.core import audit, clock
from library.core.access import SignedInRequest, requires
from library.core.forms import DateInput
from library.core.models import AuditEntry, User
from library.core.roles import Permission, Role
from library.privacy.audit_words import VIEWS, in_words
from readers.models import FormerTerms, Reader
from readers.search import find_readers

PAGE_SIZE = 50
# These name no reader, and may have touched any.
OF_EVERYONE = [
    *("readers.exported", "loans.exported", "suggestions.exported"),
    *("readers.imported", "loans.imported", "holds.imported", "balances.imported"),
]
OF_A_COHORT = ["cohort.changed", "cohort.change_undone"]


class StaffField(forms.ModelChoiceField):
    def label_from_instance(self, user: Any) -> str:
        return user.name


class FilterForm(forms.Form):
    kind = forms.ChoiceField(
        label=_("Show"),
        required=False,
        choices=[("", _("Views and changes")), ("views", _("Views")), ("changes", _("Changes"))],
    )
    staff = StaffField(
        User.objects.exclude(role=Role.READER),
        label=_("Who"),
        empty_label=_("Anyone"),
        required=False,
    )
    until = forms.DateField(
        label=_("Up to"), required=False, widget=DateInput, validators=BELIEVABLE_DAY
    )
    # The trail only grows, so a page is named by where it starts and nothing is counted.
    before = forms.IntegerField(min_value=0, max_value=2**62, required=False)

    def narrow(self, entries: QuerySet[AuditEntry]) -> QuerySet[AuditEntry]:
        if not self.is_valid():
            return entries.none()
        given = self.cleaned_data
        if given["kind"]:
            is_view = Q(action__in=VIEWS)
            entries = entries.filter(is_view if given["kind"] == "views" else ~is_view)
        if given["staff"]:
            entries = entries.filter(actor=given["staff"])
        if given["until"]:
            entries = entries.filter(
                at__lte=datetime.combine(given["until"], time.max, clock.zone())
            )
        return entries.filter(pk__lt=given["before"]) if given["before"] else entries


@requires(Permission.ADMINISTER)
def show(request: SignedInRequest, pk: int | None = None) -> HttpResponse:
    reader = get_object_or_404(Reader, pk=pk) if pk is not None else None
    query = request.POST.get("q", "").strip()  # by POST, to keep names out of URLs and logs
    matches = find_readers(query) if query else []
    form = FilterForm(request.GET)
    entries = _about(reader) if reader else _about_anyone(with_lists=bool(request.GET.get("staff")))
    found = list(form.narrow(entries).select_related("actor").order_by("-pk")[: PAGE_SIZE + 1])
    shown = found[:PAGE_SIZE]
    named = {} if reader else Reader.objects.in_bulk({entry.reader_id or 0 for entry in shown})
    if reader:
        audit.record_viewed(request.user, reader.pk)
    audit.record_listed(request.user, [*named, *(match.pk for match in matches)])
    context = {
        "reader": reader,
        "form": form,
        "query": query,
        "matches": matches,
        "rows": [(entry, in_words(entry), named.get(entry.reader_id)) for entry in shown],
        "older": shown[-1].pk if len(found) > PAGE_SIZE else None,
    }
    return render(request, "privacy/audit.html", context)


def _about(reader: Reader) -> QuerySet[AuditEntry]:
    changes = FormerTerms.objects.filter(reader=reader).values("change")
    ids = AuditEntry.objects.values("pk")
    of_many = ids.filter(reader_id=None)
    # With OR, the database would walk the whole trail from its end to fill one page.
    theirs = ids.filter(reader_id=reader.pk).union(
        of_many.filter(action__in=OF_EVERYONE, at__gte=reader.created_at),
        of_many.filter(action__in=OF_A_COHORT, subject_id__in=changes),
        ids.filter(subject_type=User._meta.label_lower, subject_id=reader.user_id or 0),
    )
    return AuditEntry.objects.filter(pk__in=theirs)


def _about_anyone(*, with_lists: bool) -> QuerySet[AuditEntry]:
    """One list names dozens of readers, and would bury everything else."""
    entries = AuditEntry.objects.filter(
        Q(reader_id__isnull=False) | Q(action__in=[*OF_EVERYONE, "reader.erased"])
    )
    return entries if with_lists else entries.exclude(action=audit.LISTED)
