"""Remembering what never changes about addresses, which Django works out on every request."""

from functools import cache, lru_cache
from typing import Any

from django.contrib.staticfiles.storage import StaticFilesStorage
from django.urls import ResolverMatch, URLResolver, get_script_prefix, reverse
from django.urls.resolvers import RoutePattern


class RememberedRoutes(URLResolver):
    """Django tries each of several hundred patterns in turn. A fixed address needs that once."""

    def __init__(self, patterns: list[Any]) -> None:
        super().__init__(RoutePattern(""), patterns)
        self._fixed: dict[str, ResolverMatch] = {}

    def resolve(self, path: str) -> ResolverMatch:
        match = self._fixed.get(path) or super().resolve(path)
        if match.route == path and not match.kwargs:
            match.tried = []
            self._fixed[path] = match
        return match


def address_of(url_name: str, pk: int) -> str:
    """`reverse`, for a page that links to many things of one kind."""
    before, after = _around_the_id(url_name, get_script_prefix())
    return f"{before}{pk:d}{after}"


@cache
def _around_the_id(url_name: str, script_prefix: str) -> list[str]:
    return reverse(url_name, args=[0]).rsplit("0", 1)


class RememberedStaticFiles(StaticFilesStorage):
    def __init__(self) -> None:
        super().__init__()
        self.url = lru_cache(maxsize=256)(self.url)  # type: ignore[method-assign]
