"""The public page of a title: its record, its copies and when they are due back."""

from collections.abc import Collection

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from catalog.call_numbers import natural_key
from catalog.demand import count_opening
from catalog.languages import language_name, shown_name
from catalog.lookups import titles_by_id
from catalog.models import Copy, MergedTitle
from circulation.models import Loan
from library.core.models import User
from library.core.prepared import prepared
from recommender.audience import Audience
from recommender.related.showing import related_to


def show(request: HttpRequest, pk: int) -> HttpResponse:
    title = titles_by_id([pk]).get(pk)
    if title is None:
        return redirect("title", get_object_or_404(MergedTitle, former_id=pk).kept_id)
    is_staff = isinstance(request.user, User) and not request.user.is_reader
    if request.GET.get("from") == "search" and not is_staff:
        count_opening(title)
    copies = _copies_of(pk)
    copies.sort(key=lambda copy: (copy.branch.name, natural_key(copy.volume)))
    out = [copy.pk for copy in copies if copy.status == Copy.Status.ON_LOAN]
    loans = _loans_of(out) if out else []
    due = {loan.copy_id: loan.due_at for loan in loans}
    reader = request.user.reader if isinstance(request.user, User) and not is_staff else None
    audience = Audience([reader] if reader else [])
    context = {
        "title": title,
        "related": related_to(title, audience.met[reader.pk] if reader else ()),
        "written_in": shown_name(language_name(title.language)),
        "copies": [(copy, due.get(copy.pk)) for copy in copies],
        "is_shelved": title.class_number or any(copy.call_number for copy in copies),
        "held": sum(copy.status != Copy.Status.WITHDRAWN for copy in copies),
    }
    if reader:
        context["opinion"] = next((each for each in audience.opinions if each.title_id == pk), None)
        borrowed = {loan.copy_id for loan in loans if loan.reader_id == reader.pk}
        volumes = {copy.volume for copy in copies if copy.status != Copy.Status.WITHDRAWN}
        context["has_every_volume"] = volumes <= {c.volume for c in copies if c.pk in borrowed}
    return render(request, "portal/title.html", context)


@prepared
def _copies_of(title_id: int) -> QuerySet[Copy]:
    return Copy.objects.filter(title=title_id).select_related("branch").order_by("pk")


@prepared
def _loans_of(copy_ids: Collection[int]) -> QuerySet[Loan]:
    return Loan.objects.open().filter(copy__in=copy_ids).only("copy", "reader", "due_at")
