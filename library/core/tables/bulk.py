"""Reading and writing many rows at once, without building a model or a clause for each."""

import gc
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, date, datetime
from functools import cache, lru_cache
from itertools import chain, groupby, islice
from typing import Any, TypeVar

from django.db import connection, models
from django.db.models.expressions import RawSQL
from django.db.models.functions import Collate

from library.core.text import canonical

T = TypeVar("T")

VALUES_TO_A_STATEMENT = 4000  # SQLite takes 32,766, and longer statements are no quicker
SQLITE_FOR_BULK = {
    "cache_size": -16_000,  # in kB; it fills as the file goes on
    "wal_autocheckpoint": 16_000,  # in pages
    "temp_store": "MEMORY",  # or each statement writes every page that it touches to a journal
}


def chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    items = iter(items)
    while chunk := list(islice(items, size)):
        yield chunk


def one_of(values: Iterable[str] | Iterable[int]) -> Any:
    """For an `__in` filter: any number of values, sent as one parameter."""
    distinct = list(set(values))
    if not distinct:
        return distinct
    if connection.vendor == "sqlite":
        return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(distinct)])
    if isinstance(distinct[0], str):
        return RawSQL("SELECT unnest(%s::text[])", [distinct])
    # psycopg is slow over a list, and would prepare a statement for each width of number.
    numbers = json.dumps(distinct)[1:-1]
    return RawSQL("SELECT unnest(%s::bigint[])", [f"{{{numbers}}}"])


def by_code_point(field: str) -> Collate:
    """An order that is the same on every database."""
    return Collate(field, "BINARY" if connection.vendor == "sqlite" else "C")


@contextmanager
def tuned_for_bulk() -> Iterator[None]:
    """Rows make no cycles for the collector to find, and indexes outgrow SQLite's usual cache."""
    with ExitStack() as undo:
        undo.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(100_000)
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            connection.ensure_connection()
            run = connection.connection.execute
            for name, value in SQLITE_FOR_BULK.items():
                undo.callback(run, f"PRAGMA {name}={run(f'PRAGMA {name}').fetchone()[0]}")
                run(f"PRAGMA {name}={value}")
        yield


_day_text = lru_cache(20_000)(date.isoformat)
_DIGITS = [f"{number:02}" for number in range(60)]


def _as_utc_text(moment: datetime) -> str:
    """As Django stores it, in a third of the time that `isoformat` takes."""
    at = moment.astimezone(UTC)
    text = f"{_day_text(at.date())} {_DIGITS[at.hour]}:{_DIGITS[at.minute]}:{_DIGITS[at.second]}"
    return f"{text}.{at.microsecond:06}" if at.microsecond else text


def _adapter(field: models.Field) -> Callable[[Any], Any] | None:
    """How a value becomes what the driver takes, or None if it is so already."""
    plain = models.CharField | models.TextField | models.IntegerField | models.ForeignKey
    if isinstance(field, plain) and not hasattr(field, "from_db_value"):
        return None
    if isinstance(field, models.DateField) and connection.vendor != "sqlite":
        return None
    if isinstance(field, models.BooleanField):
        return int if connection.vendor == "sqlite" else None
    if isinstance(field, models.DateTimeField):
        return _as_utc_text
    if isinstance(field, models.DateField):
        return cache(str)
    return lambda value: field.get_db_prep_save(value, connection)


def inserter(model: type[models.Model], rows: Sequence[Mapping[str, Any]]) -> Callable[[], None]:
    """Prepares the rows now, and inserts them when called. Absent fields take their defaults."""
    given = set().union(*rows)
    fields = [f for f in model._meta.concrete_fields if f is not model._meta.auto_field]
    fields = [f for f in fields if f.attname in given or not f.null or f.has_default()]
    columns = []
    for field in fields:
        name, default, adapt = field.attname, field.get_default(), _adapter(field)
        if name not in given:
            columns.append(
                [adapt(default) if adapt and default is not None else default] * len(rows)
            )
            continue
        column = [row.get(name, default) for row in rows]
        columns.append([v if v is None else adapt(v) for v in column] if adapt else column)
    values = list(zip(*columns, strict=True))
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(quote(str(f.column)) for f in fields)})"

    def insert() -> None:
        if not values:
            return
        with connection.cursor() as cursor, connection.wrap_database_errors:
            if connection.vendor == "sqlite":
                # Many rows to a statement, since on a table with a trigger each keeps a journal.
                marks = f"({', '.join(['%s'] * len(fields))})"
                parts = chunks(values, VALUES_TO_A_STATEMENT // len(fields))
                for size, alike in groupby(parts, len):
                    cursor.executemany(
                        f"INSERT INTO {target} VALUES {', '.join([marks] * size)}",
                        [list(chain.from_iterable(part)) for part in alike],
                    )
                return
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in values:
                    copy.write_row(row)

    return insert


def updater(model: type[models.Model], rows: Mapping[int, Mapping[str, Any]]) -> Callable[[], None]:
    """As `inserter`, for changes by primary key."""
    alike: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for pk, changes in rows.items():
        alike[tuple(changes)].append(pk)
    quote, statements = connection.ops.quote_name, []
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    for names, ids in alike.items():
        columns = []
        for name in names:
            column, adapt = [rows[pk][name] for pk in ids], _adapter(by_name[name])
            columns.append([v if v is None else adapt(v) for v in column] if adapt else column)
        setting = ", ".join(f"{quote(str(by_name[name].column))} = %s" for name in names)
        statement = f"UPDATE {quote(model._meta.db_table)} SET {setting} WHERE id = %s"
        statements.append((statement, list(zip(*columns, ids, strict=True))))

    def update() -> None:
        with connection.cursor() as cursor:
            for statement, values in statements:
                cursor.executemany(statement, values)

    return update


def _loosely(name: str) -> str:
    return " ".join(canonical(name).rstrip(".。").split())


class Names:
    """The ids of rows that files give by name, such as branches, in whatever letter case."""

    def __init__(self, model: type[models.Model]) -> None:
        self._rows = model._default_manager
        self._exact: dict[str, int] = dict(self._rows.values_list("name", "pk"))
        self._loose = {_loosely(name): pk for name, pk in self._exact.items()}

    def id_of(self, name: str, *, create: bool) -> int:
        """Without `create`, an unknown name has the id 0, which no row has."""
        pk = self._exact.get(name) or self._loose.get(_loosely(name), 0)
        if not pk and create:
            pk = self._rows.get_or_create(name=name)[0].pk
            self._exact[name] = self._loose[_loosely(name)] = pk
        return pk
