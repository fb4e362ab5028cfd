"""Noticing duplicates, and merging them."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from catalog.holdings import with_holdings
from catalog.lookups import titles_in_order
from catalog.merging import DESCRIPTION, additions, lookalikes, merge_titles, twin_keys, twins
from catalog.models import Title
from catalog.search import search
from catalog.views.refusals import refusals_as_messages
from library.core.access import SignedInRequest, requires
from library.core.paging import page_of
from library.core.roles import Permission

MOST_CANDIDATES = 20


@requires(Permission.CATALOGUE)
def already_held(request: SignedInRequest) -> HttpResponse:
    """Shown while a new title is being typed."""
    typed = (request.GET.get(field, "")[:1000] for field in ("title", "author", "isbn"))
    title, author, isbn = typed
    titles = lookalikes(title, author, isbn, limit=4)
    return render(request, "catalog/already_held.html", {"titles": titles})


@requires(Permission.CATALOGUE)
def duplicates(request: SignedInRequest) -> HttpResponse:
    page = page_of(request, list(twin_keys()), 25)
    return render(request, "catalog/duplicates.html", {"page": page, "groups": twins(page)})


@requires(Permission.CATALOGUE)
def find_duplicate(request: SignedInRequest, pk: int) -> HttpResponse:
    title = get_object_or_404(Title, pk=pk)
    if typed := request.GET.get("q", ""):
        found = titles_in_order(search(typed).title_ids[:MOST_CANDIDATES])
    else:
        found = lookalikes(title.title, title.author, title.isbn, MOST_CANDIDATES)
    rows = with_holdings([other for other in found if other != title])
    return render(
        request, "catalog/find_duplicate.html", {"title": title, "rows": rows, "q": typed}
    )


@requires(Permission.CATALOGUE)
def merge(request: SignedInRequest, pk: int, other: int) -> HttpResponse:
    kept, merged = get_object_or_404(Title, pk=pk), get_object_or_404(Title, pk=other)
    if request.method == "POST":
        with refusals_as_messages(request):
            merge_titles(kept=kept, merged=merged, actor=request.user)
            messages.success(request, _("The two titles are now one."))
            return redirect("title", pk)
    added = additions(kept, merged)
    labels = {field.name: capfirst(field.verbose_name) for field in Title._meta.fields}
    rows = [
        (labels[name], added.get(name, getattr(kept, name)), getattr(merged, name), name in added)
        for name in ("record_id", *DESCRIPTION)
    ]
    return render(request, "catalog/merge.html", {"kept": kept, "merged": merged, "rows": rows})
