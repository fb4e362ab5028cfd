"""Clearance, for one reader or a whole year, and its certificates."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from circulation.services import clearance
from circulation.views.steps import Step, page_with_steps
from library.core import audit
from library.core.access import SignedInRequest, requires
from library.core.roles import Permission
from library.staff.year.forms import CohortForm
from library.staff.year.previews import page_with_preview
from readers.cohorts import ids_of
from readers.models import Reader


@requires(Permission.ADMINISTER)
def whole_year(request: SignedInRequest) -> HttpResponse:
    form = CohortForm(request.POST or None)

    def everyone() -> Iterator[clearance.Leaver]:
        readers = form.cohort.readers().select_related("college")
        audit.record(request.user, "clearance.listed", readers=readers.count())
        return clearance.whole_year(readers.order_by("college", "major", "pk"))

    def preview() -> dict[str, Any]:
        unsettled = []

        def noted(leaver: clearance.Leaver) -> clearance.Leaver:
            if not leaver.is_clear or leaver.credit:
                unsettled.append(leaver)
            return leaver

        counts = clearance.count_leavers(map(noted, everyone()))
        audit.record_listed(request.user, (each.reader.pk for each in unsettled))
        return {"counts": counts, "unsettled": unsettled}

    def apply(button: str) -> HttpResponse:
        if button == "certificates":
            cleared = [each for each in everyone() if each.certificate]
            audit.record_listed(request.user, (each.reader.pk for each in cleared))
            return render(request, "year/certificates.html", {"leavers": cleared})
        closed = clearance.close_accounts(ids=ids_of(form.cohort.readers()), actor=request.user)
        messages.success(request, _("Accounts closed: %(count)d.") % {"count": closed})
        context = {"form": form, "shown": request.POST["shown"], **preview()}
        return render(request, "year/graduation.html", context)

    return page_with_preview(request, "year/graduation.html", form, preview, apply)


def _leaver(request: SignedInRequest, pk: int) -> clearance.Leaver:
    reader = get_object_or_404(Reader, pk=pk)
    audit.record(request.user, "reader.viewed", reader_id=pk)
    return clearance.leaver(reader)


@requires(Permission.MANAGE_READERS)
def one_reader(request: SignedInRequest, pk: int) -> HttpResponse:
    leaver = _leaver(request, pk)
    close = partial(clearance.close_account, reader=leaver.reader)
    step = Step("close", _("Close the account"), close, done=_("The account is closed."))
    steps = [step] if leaver.state == "clear" else []
    return page_with_steps(request, "year/clearance.html", steps, {"leaver": leaver})


@requires(Permission.MANAGE_READERS)
def certificate(request: SignedInRequest, pk: int) -> HttpResponse:
    leaver = _leaver(request, pk)
    if not leaver.certificate:
        return redirect("year:clearance", pk)
    return render(request, "year/certificates.html", {"leavers": [leaver]})
