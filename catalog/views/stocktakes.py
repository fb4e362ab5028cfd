"""Starting a stocktake, scanning for it, and reading what it found."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from catalog.forms.copies import MOST_IN_A_BATCH
from catalog.forms.stocktakes import ScansForm, StocktakeForm
from catalog.models import Copy, Stocktake
from catalog.stocktakes import Findings, delete_stocktake, record_scans, start_stocktake
from library.core.access import SignedInRequest, requires
from library.core.models import Branch
from library.core.paging import page_of
from library.core.roles import Permission


@requires(Permission.CATALOGUE)
def overview(request: SignedInRequest) -> HttpResponse:
    form = StocktakeForm(request.POST or None, initial={"branch": Branch.main()})
    if form.is_valid():
        start_stocktake(stocktake=form.instance, actor=request.user)
        return redirect("catalog:stocktake", form.instance.pk)
    stocktakes = Stocktake.objects.select_related("branch").annotate(scanned=Count("scans__copy"))
    page = page_of(request, stocktakes.order_by("-pk"), 20)
    return render(request, "catalog/stocktakes.html", {"form": form, "page": page})


@requires(Permission.CATALOGUE)
def scan(request: SignedInRequest, pk: int) -> HttpResponse:
    stocktake = get_object_or_404(Stocktake, pk=pk)
    form = ScansForm(request.POST or None)
    scans: list[tuple[str, Copy | None, str]] = []
    if form.is_valid():
        barcodes = form.cleaned_data["barcodes"]
        copies = record_scans(stocktake=stocktake, barcodes=barcodes, actor=request.user)
        if not request.htmx:
            messages.success(request, _("Scans recorded: %d.") % len(barcodes))
            return redirect("catalog:stocktake_findings", pk)
        findings = Findings(stocktake)
        for barcode in barcodes:
            if copy := copies.get(barcode):
                scans.append(
                    (barcode, copy, findings.wrong_status(copy) or findings.wrong_place(copy))
                )
            else:
                scans.append((barcode, None, _("No copy has this barcode")))
    template = "catalog/stocktake_scans.html" if request.htmx else "catalog/stocktake.html"
    return render(request, template, {"stocktake": stocktake, "form": form, "scans": scans})


@requires(Permission.CATALOGUE)
def report(request: SignedInRequest, pk: int) -> HttpResponse:
    stocktake = get_object_or_404(Stocktake, pk=pk)
    findings = Findings(stocktake)
    remarks = {"misplaced": findings.misplaced(), "unexpected": findings.unexpected()}
    lists = {
        "missing": (_("Missing"), findings.missing()),
        "misplaced": (_("Misplaced"), list(remarks["misplaced"])),
        "unexpected": (_("Found with another status"), list(remarks["unexpected"])),
    }
    shown = request.GET["list"] if request.GET.get("list") in lists else "missing"
    page = page_of(request, lists[shown][1], MOST_IN_A_BATCH)
    copies = Copy.objects.select_related("title", "branch").in_bulk(list(page))
    context = {
        "stocktake": stocktake,
        "tabs": [(name, label, len(found)) for name, (label, found) in lists.items()],
        "shown": shown,
        "page": page,
        "rows": [(copies[pk], remarks.get(shown, {}).get(pk, "")) for pk in page],
        "unknown": findings.unknown_barcodes(),
    }
    return render(request, "catalog/stocktake_findings.html", context)


@requires(Permission.CATALOGUE)
@require_POST
def delete(request: SignedInRequest, pk: int) -> HttpResponse:
    delete_stocktake(stocktake=get_object_or_404(Stocktake, pk=pk), actor=request.user)
    messages.success(request, _("The stocktake is deleted."))
    return redirect("catalog:stocktakes")
