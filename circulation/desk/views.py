"""The desk's page, and the one address to which static/js/desk.js sends every scan."""

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.http import require_POST

from circulation.accounts import Account
from circulation.desk.branches import remember, working_branch
from circulation.desk.forms import ScanForm
from circulation.desk.scanning import Outcome, Scan
from circulation.models import Mode, ScanConflict
from circulation.staff_branches import branches_of, within_branches
from library.core import audit
from library.core.access import SignedInRequest, requires
from library.core.roles import Permission
from readers.models import Reader

MODE_KEYS = ["F2", "F4", "F8", "", ""]  # those that browsers leave free


@requires(Permission.LEND)
def page(request: SignedInRequest, pk: int | None = None) -> HttpResponse:
    reader = get_object_or_404(Reader, pk=pk) if pk is not None else None
    if reader:
        audit.record(request.user, "reader.viewed", reader_id=pk)
    context = {
        "modes": zip(Mode, MODE_KEYS, strict=True),
        "mode": Mode.RETURN if "return" in request.GET else Mode.LEND,
        "branches": branches_of(request.user),
        "branch": working_branch(request),
        "account": reader and Account(reader),
        "has_conflicts": within_branches(
            request.user, ScanConflict.objects.all(), "branch"
        ).exists(),
        "now": timezone.now().isoformat(),
    }
    return render(request, "circulation/desk/page.html", context)


@requires(Permission.LEND)
@require_POST
def scan(request: SignedInRequest) -> HttpResponse:
    form = ScanForm(request.POST)
    if not (form.is_valid() or form.can_only_be_listed):
        mistake = Outcome("invalid", "refused", {"form": form})
        return JsonResponse({"tone": mistake.tone, "outcome": _draw(mistake, None)})
    if branch := form.cleaned_data.get("branch"):
        remember(request, branch)
    taken = Scan(form, request.user)
    outcome = taken.take()
    account = taken.reader and Account(taken.reader)
    if not (outcome and outcome.kind == "reader"):  # opening a reader has its own audit row
        audit.record_viewed(request.user, taken.reader.pk if taken.reader else None)
    elif account and account.blocks:
        outcome.tone = "attention"
    answer = {
        "tone": outcome and outcome.tone,
        "outcome": _draw(outcome, taken) if outcome and outcome.kind != "reader" else "",
        "mode": taken.mode,
        "now": timezone.now(),
        "reader": taken.reader.pk if taken.reader else "",
        "account": render_to_string("circulation/desk/account.html", {"account": account}),
    }
    return JsonResponse(answer)


def _draw(outcome: Outcome, taken: Scan | None) -> str:
    context = {"outcome": outcome, "scan": taken, "copy": taken and taken.copy, **outcome.facts}
    return render_to_string(f"circulation/desk/outcomes/{outcome.kind}.html", context)
