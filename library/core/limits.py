"""What is refused before any view sees it: too many requests, too large a body, a null byte."""

import time
from http import HTTPStatus
from ipaddress import IPv6Address
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from library.core.access import View, bearer_of
from library.core.middleware import Handler
from library.core.proxies import address_in
from library.core.request_counts import count_request


def checks_its_own_size(view: View) -> View:
    """For an upload. The view must ask who is sending, and how much, before it reads the body."""
    view.checks_its_own_size = True  # type: ignore[attr-defined]
    return view


class RequestLimits:
    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        kind, caller = _caller(request)
        limit = settings.REQUESTS_PER_MINUTE[kind]
        minute, second = divmod(int(time.time()), 60)
        if limit and count_request(f"{kind} {caller}", minute) > limit:
            cause = _("There have been too many requests. Try again in a minute.")
            response = _refusal(request, HTTPStatus.TOO_MANY_REQUESTS, cause)
            response["Retry-After"] = 60 - second
            return response
        if "\0" in request.path or _has_null_in_query(request):
            cause = _("Null characters are not allowed in an address.")  # PostgreSQL takes none
            return _refusal(request, HTTPStatus.BAD_REQUEST, cause)
        return self.get_response(request)

    def process_view(self, request: HttpRequest, view: View, *_rest: Any) -> HttpResponse | None:
        """Django's own limit leaves out files, and would store any that is sent to any page."""
        length = str(request.META.get("CONTENT_LENGTH", ""))
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if length.isdecimal() and int(length) > limit and not hasattr(view, "checks_its_own_size"):
            cause = _("A request may hold %(limit)s bytes at most.") % {"limit": f"{limit:,}"}
            return _refusal(request, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, cause)
        return None


def _has_null_in_query(request: HttpRequest) -> bool:
    """Those in `q` become spaces, so that whatever is pasted into a search box gets an answer."""
    sent = request.META.get("QUERY_STRING", "")
    if "%00" not in sent and "\0" not in sent:
        return False
    query = vars(request)["GET"] = request.GET.copy()
    if "q" in query:
        query["q"] = request.GET["q"].replace("\0", " ")
    return "%00" in query.urlencode()


def _caller(request: HttpRequest) -> tuple[str, object]:
    """People who have signed in count for themselves, whatever others at their address do."""
    user = bearer_of(request) or request.user
    if user.is_authenticated:
        return "account", user.get_username()
    address = address_in(request.META.get("REMOTE_ADDR", ""))
    # One IPv6 subscriber has a whole /64.
    return "address", int(address) >> 64 if isinstance(address, IPv6Address) else address


def _refusal(request: HttpRequest, status: HTTPStatus, cause: str) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return JsonResponse({"detail": cause}, status=status)
    return render(request, "not_taken.html", {"cause": cause}, status=status)
