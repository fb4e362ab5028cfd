"""The public search page and its completions."""

from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse

from catalog.demand import count_missed_search
from catalog.forms.filters import FiltersForm
from catalog.holdings import with_holdings
from catalog.lookups import titles_in_order
from catalog.search import Filters, Results, complete, search
from catalog.search.facets import facets_of
from library.core.models import User
from library.core.paging import page_of
from library.core.roles import Permission

RESULTS_ON_A_PAGE = 20


def results_page(request: HttpRequest) -> HttpResponse:
    may_catalogue = isinstance(request.user, User) and request.user.may(Permission.CATALOGUE)
    filters = FiltersForm(request.GET).filters(may_catalogue and "withdrawn" in request.GET)
    results = search(request.GET.get("q", ""), filters)
    page = page_of(request, results.title_ids, RESULTS_ON_A_PAGE)
    is_filtered = filters != Filters(withdrawn=filters.withdrawn)
    is_staff = isinstance(request.user, User) and not request.user.is_reader
    if results.found_nothing and not (is_filtered or is_staff or "page" in request.GET):
        count_missed_search(results.query.text)
    context = {
        "results": results,
        "page": page,
        "rows": with_holdings(titles_in_order(list(page))),
        "facets": _facet_links(results, filters),
        "filters": filters,
        "is_filtered": is_filtered,
        "may_ask": not is_staff,
    }
    return render(request, "catalog/search.html", context)


def completions(request: HttpRequest) -> HttpResponse:
    found = [
        {
            "title": str(title),
            "author": title.author,
            "url": f"{reverse('title', args=[title.pk])}?from=search",
        }
        for title in complete(request.GET.get("q", ""))
    ]
    return JsonResponse({"results": found})


def _facet_links(results: Results, filters: Filters) -> list[dict[str, Any]]:
    """A choice's link adds it to the search or, if it is chosen already, takes it away."""
    chosen = {"q": results.query.text, **vars(filters)}
    more = "+" if results.is_cut_short else ""

    def link(name: str, value: object, label: str, titles: int) -> tuple[str, str, str, bool]:
        is_chosen = chosen[name] == value
        after = chosen | {name: None if is_chosen else value}
        query = urlencode({key: value for key, value in after.items() if value})
        return f"?{query}", label, f"{titles:,}{more}", is_chosen

    return [
        {"label": facet.label, "links": [link(facet.name, *choice) for choice in facet.choices]}
        for facet in facets_of(results.matches, filters)
    ]
