"""Which pages and API calls no visit has timed."""

from collections.abc import Collection, Iterator
from typing import Any

from django.urls import URLResolver, get_resolver

_NEEDS_A_PROVIDER = "Campus sign-on needs an identity provider, whose time would be most of it."
UNTIMABLE = dict.fromkeys(
    ["campus_sign_in", "campus_return", "saml_answer", "saml_metadata"], _NEEDS_A_PROVIDER
)
API_METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"]
ANY_METHOD = "*"


def left_out(timed: Collection[tuple[str, str]]) -> list[tuple[str, str]]:
    """Both are URL names with methods. A page needs one of its methods, and the API all."""
    done = {*timed, *((name, ANY_METHOD) for name, _method in timed)}
    return [
        (name, method)
        for name, view in _views(get_resolver())
        for method in _methods(view)
        if name not in UNTIMABLE and (name, method) not in done
    ]


def _views(resolver: URLResolver, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for entry in resolver.url_patterns:
        if isinstance(entry, URLResolver):
            yield from _views(entry, prefix + (f"{entry.namespace}:" if entry.namespace else ""))
        else:
            yield f"{prefix}{entry.name}", entry.callback


def _methods(view: Any) -> list[str]:
    if api := getattr(view, "cls", None):
        return [method for method in API_METHODS if hasattr(api, method.lower())]
    return [ANY_METHOD]
