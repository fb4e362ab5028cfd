"""Visits written a line each: who asks for which URLs, about what.

An argument or a field may be a function of the cast, which makes a row afresh for each request.
A row stands for its id.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Model
from lxml import html

from benchmarks.visits.callers import Caller, Request
from benchmarks.visits.cast import Cast
from benchmarks.visits.timing import BATCH, INTERACTIVE, visit
from readers.models import Reader

Draw = Callable[[Cast], Any]
VISITOR = "visitor"
READS, WRITES = 5, 3  # repeats


@dataclass(frozen=True)
class Table:
    namespace: str
    who: str | Draw  # a member of staff's role, or what draws a reader or a caller
    label: str = ""
    may_grow: float = INTERACTIVE
    repeats: int | None = None
    first: Draw | None = None
    statuses: tuple[int, ...] = ()
    holding: str = ""
    by_script: bool = False

    def __call__(self, label: str = "", /, **settings: Any) -> "Table":
        """The label tells two visits of one URL apart. `first` gets the library ready."""
        return replace(self, label=label, **settings)

    def batch(self, label: str = "", /, **settings: Any) -> "Table":
        return self(label, may_grow=BATCH, repeats=1, **settings)

    def get(self, names: str, /, *arguments: object, **query: object) -> None:
        self._add("GET", names, arguments, query)

    def post(self, names: str, /, *arguments: object, **fields: object) -> None:
        """One whose status or words show that it worked."""
        self._add("POST", names, arguments, fields)

    def change(self, names: str, /, *arguments: object, **fields: object) -> None:
        """A POST that must leave an audit row."""
        self._add("POST", names, arguments, fields, is_audited=True)

    def edit(self, names: str, /, *arguments: object, **fields: object) -> None:
        """The page's form that has these fields, sent back with them changed."""
        self._add("POST", names, arguments, fields, is_audited=True, from_page=True)

    def step(self, name: str, step: str, /, *arguments: object, **fields: object) -> None:
        """One of `circulation.views.steps`."""
        prefixed = {f"{step}-{field}": value for field, value in fields.items()}
        self(step).change(name, *arguments, step=step, **prefixed)

    def rewrite(self, name: str, /, *arguments: object, **fields: object) -> None:
        for method in ("PUT", "PATCH"):
            self._add(method, name, arguments, fields, is_audited=True)

    def delete(self, name: str, /, *arguments: object) -> None:
        self._add("DELETE", name, arguments, {}, is_audited=True)

    def _add(self, method: str, names: str, *given: Any, **options: Any) -> None:
        for name in names.split():
            url_name = f"{self.namespace}:{name}".lstrip(":")
            row = Row(self, method, url_name, *given, **options)
            parts = [self.namespace, name, "" if method == "GET" else method.lower(), self.label]
            repeats = self.repeats or (READS if method == "GET" else WRITES)
            visit(".".join(filter(None, parts)), repeats=repeats, may_grow=self.may_grow)(row)


@dataclass(frozen=True)
class Row:
    table: Table
    method: str
    url_name: str
    arguments: tuple[object, ...]
    fields: dict[str, object]
    is_audited: bool = False
    from_page: bool = False

    def __call__(self, cast: Cast) -> Request:
        table, is_api = self.table, "api_" in self.url_name
        if table.first:
            cast.the(table.first)
        arguments = [_value(cast, argument) for argument in self.arguments]
        fields = {name: _value(cast, value) for name, value in self.fields.items()}
        caller = _caller(cast, table.who, is_api)
        if self.from_page:
            fields = _filled_in(caller.get(self.url_name, *arguments), fields)
        if self.method == "GET":
            request = caller.get(self.url_name, *arguments, **fields)
        else:
            request = caller.write(self.method, self.url_name, *arguments, **fields)
        if table.by_script:
            request.headers["HX-Request"] = "true"
        request.must_be_audited = self.is_audited
        usual = (200, 302) if self.is_audited and not is_api else ()
        return request.expecting(*table.statuses or usual, holding=table.holding)


def its(draw: Draw, attribute: str) -> Draw:
    return lambda cast: getattr(cast.the(draw), attribute)


def _value(cast: Cast, given: Any) -> object:
    value = cast.the(given) if callable(given) else given
    return value.pk if isinstance(value, Model) else value


def _caller(cast: Cast, who: str | Draw, is_api: bool) -> Caller:
    if who == VISITOR:
        return cast.visitor
    if isinstance(who, str):
        return cast.staff_api(who) if is_api else cast.staff(who)
    drawn = cast.the(who)
    if isinstance(drawn, Reader):
        return cast.reader_api(drawn) if is_api else cast.portal(drawn)
    return drawn


def _filled_in(page: Request, changes: dict[str, object]) -> dict[str, object]:
    forms = html.fromstring(page.send().body.decode()).forms
    form = next(form for form in forms if changes.keys() <= set(form.inputs.keys()))
    return dict(form.form_values()) | changes
