"""Queries that nearly every request makes, turned into SQL once and then only run.

Django takes several times as long to write a simple query as the database does to answer it.

    @prepared
    def _open_loans(reader_id: int, due_before: datetime) -> QuerySet[Loan]:
        return Loan.objects.open().filter(reader=reader_id, due_at__lt=due_before)

    _open_loans(reader.pk, now)  # a list, of what the queryset would give

The function runs once, with a placeholder for each positional argument, so it may only hand those
to filters and expressions. It must not read the clock, the settings' row or anything else that
changes. None equals nothing, as in SQL, and so does a value that no column could hold. A collection
of ids or texts is for `__in`. Keyword-only arguments arrive as they are, and each value that they
take has SQL of its own.

No rows are kept: every call asks the database. `insert` and `update` do the same for writing.
"""

import inspect
from collections.abc import Callable, Sequence
from datetime import date, datetime
from functools import cache
from typing import Any, Generic, ParamSpec, TypeVar, get_args

from django.db import DEFAULT_DB_ALIAS, DatabaseError, connections, models, transaction
from django.db.models import Expression, Model, QuerySet, query

from library.core.tables.bulk import one_of

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")
Stored = TypeVar("Stored", bound=Model)

_FIELDS: dict[type, type[models.Field]] = {
    int: models.BigIntegerField,
    str: models.CharField,
    date: models.DateField,
    datetime: models.DateTimeField,
}


class Prepared(Generic[Arguments, Row]):
    def __init__(self, build: Callable[Arguments, QuerySet[Any, Row]]) -> None:
        self._build = build
        self._statements: dict[object, _Statement] = {}

    def __call__(self, *values: Arguments.args, **variant: Arguments.kwargs) -> list[Row]:
        connection = connections[DEFAULT_DB_ALIAS]
        key = (connection.vendor, *variant.items())
        if key not in self._statements:
            parameters = list(inspect.signature(self._build).parameters.values())[: len(values)]
            slots: Any = [_Slot(place, each.annotation) for place, each in enumerate(parameters)]
            self._statements[key] = _Statement(self._build(*slots, **variant), connection)
        return self._statements[key].run(values, connection)

    def first(self, *values: Arguments.args, **variant: Arguments.kwargs) -> Row | None:
        """For a query of one row or none. It adds no order and no limit."""
        return next(iter(self(*values, **variant)), None)


def prepared(build: Callable[Arguments, QuerySet[Any, Row]]) -> Prepared[Arguments, Row]:
    return Prepared(build)


@prepared
def _with_id(pk: int, *, model: Any, joined: tuple[str, ...]) -> QuerySet[Any]:
    rows = model._default_manager.filter(pk=pk).order_by()
    return rows.select_related(*joined) if joined else rows


def row_of(model: type[Stored], pk: int, *joined: str) -> Stored:
    """`model.objects.select_related(*joined).get(pk=pk)`."""
    for row in _with_id(pk, model=model, joined=joined):
        return row
    raise model.DoesNotExist  # type: ignore[attr-defined]


def insert(row: Model, *, unless_taken: bool = False) -> bool:
    """`save` for a new row of plain values, without signals or the model's own `save`.

    With `unless_taken`, False where it would have broken a unique constraint.
    """
    sql, fields = _inserting(type(row), unless_taken)
    made = _write(sql, _values_of(row, fields))
    if made:
        row.pk, row._state.adding, row._state.db = made[0][0], False, DEFAULT_DB_ALIAS
    return bool(made)


def update(row: Model, *names: str) -> None:
    """`save(update_fields=names)`, on the same terms as `insert`."""
    sql, fields = _updating(type(row), names)
    if not _write(sql, [*_values_of(row, fields), row.pk]):
        raise DatabaseError(f"The {row._meta.model_name} to be updated is not there.")


@cache
def _inserting(model: Any, unless_taken: bool) -> tuple[str, list[Any]]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    values = f"VALUES ({', '.join(['%s'] * len(fields))})"
    if unless_taken:
        values += " ON CONFLICT DO NOTHING"
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) {values} RETURNING id', fields


@cache
def _updating(model: Any, names: tuple[str, ...]) -> tuple[str, list[Any]]:
    fields = [model._meta.get_field(name) for name in names]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    return f'UPDATE "{model._meta.db_table}" SET {changes} WHERE id = %s RETURNING id', fields


def _values_of(row: Model, fields: list[Any]) -> list[Any]:
    connection = connections[DEFAULT_DB_ALIAS]
    return [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]


def _write(sql: str, parameters: list[Any]) -> list[Any]:
    with transaction.mark_for_rollback_on_error():
        return run(sql, parameters)


def run(sql: str, parameters: list[Any]) -> list[Any]:
    """The rows of a statement that is sent again and again."""
    connection = connections[DEFAULT_DB_ALIAS]
    # Django cannot log a statement that the server has kept.
    if connection.vendor == "postgresql" and not connection.queries_logged:
        return _run_as_planned(sql, parameters, connection)
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.execute(sql, parameters)
        return cursor.cursor.fetchall()


class _Slot(Expression):
    """Stands for an argument, and comes out of the compiler among the parameters."""

    def __init__(self, place: int, annotation: Any) -> None:
        self.place, self.kind = place, (*get_args(annotation), annotation)[0]
        self.is_many = type(None) not in get_args(annotation) and annotation not in _FIELDS
        super().__init__(_FIELDS[self.kind]())

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return f"({one_of([self.kind()]).sql})" if self.is_many else "%s", [self]

    def get_group_by_cols(self) -> list[Any]:
        return []

    def filled(self, values: Sequence[Any], connection: Any) -> Any:
        value = values[self.place]
        if self.is_many:
            possible = list(filter(_fits_a_column, value))
            return one_of(possible).params[0] if possible else None
        value = self.output_field.get_db_prep_value(value, connection)
        return value if _fits_a_column(value) else None


def _fits_a_column(value: object) -> bool:
    if isinstance(value, int):
        return value.bit_length() <= 63
    return not (isinstance(value, str) and "\0" in value)


class _Statement:
    def __init__(self, queryset: Any, connection: Any) -> None:
        if queryset._prefetch_related_lookups:
            raise TypeError("A prepared query cannot prefetch.")
        connection.ensure_connection()
        self._compiler = compiler = queryset.query.get_compiler(connection=connection)
        sql, parameters = compiler.as_sql()
        self._slots = [each for each in parameters if isinstance(each, _Slot)]
        # With its constants written out, one plan serves every call, partial indexes included.
        quote = connection.schema_editor().quote_value
        self._sql = sql.replace("%%", "%%%%") % tuple(
            "%s" if isinstance(each, _Slot) else quote(each).replace("%", "%%")
            for each in parameters
        )
        columns = [column for column, *_rest in compiler.select[: compiler.col_count]]
        self._converters = compiler.get_converters(columns)
        self._shape = _shape_of(queryset, compiler)

    def run(self, values: Sequence[Any], connection: Any) -> list[Any]:
        found = run(self._sql, [slot.filled(values, connection) for slot in self._slots])
        if not found:
            return []
        width = self._compiler.col_count
        rows = self._compiler.apply_converters((row[:width] for row in found), self._converters)
        return [self._shape(row) for row in rows]


def _run_as_planned(sql: str, parameters: list[Any], connection: Any) -> list[Any]:
    """Django's cursor writes the values into the SQL, so that PostgreSQL plans it every time.

    Each statement also keeps its own cursor, which then knows how to send and read its values.
    """
    connection.close_if_health_check_failed()
    connection.ensure_connection()
    cursors = vars(connection.connection).setdefault("cursors_of_prepared_queries", {})
    with connection.wrap_database_errors:
        if sql not in cursors:
            cursors[sql] = connection.make_cursor(connection.Database.Cursor(connection.connection))
        cursors[sql].execute(sql, parameters)
        driver = cursors[sql].cursor
        rows: list[Any] = driver.fetchall()
        driver.pgresult.clear()
    return rows


def _shape_of(queryset: Any, compiler: Any) -> Callable[[list[Any]], Any]:
    """What makes of a row what the queryset would: a model, a dictionary, a tuple or a value."""
    asked = queryset.query
    names = list(asked.selected or [*asked.values_select, *asked.annotation_select])
    if queryset._iterable_class is query.ModelIterable:
        return _model_maker(compiler)
    shapes: dict[type, Callable[[list[Any]], Any]] = {
        query.ValuesIterable: lambda row: dict(zip(names, row, strict=True)),
        query.ValuesListIterable: tuple,
        query.FlatValuesListIterable: lambda row: row[0],
    }
    return shapes[queryset._iterable_class]


def _model_maker(compiler: Any) -> Callable[[list[Any]], Any]:
    model, places = compiler.klass_info["model"], compiler.klass_info["select_fields"]
    own = slice(places[0], places[-1] + 1)
    names = [column.target.attname for column, *_rest in compiler.select[own]]
    joined = query.get_related_populators(  # type: ignore[attr-defined]
        compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS
    )

    def make(row: list[Any]) -> Any:
        instance = model.from_db(DEFAULT_DB_ALIAS, names, row[own])
        for related in joined:
            related.populate(row, instance)
        for name, place in compiler.annotation_col_map.items():
            setattr(instance, name, row[place])
        return instance

    return make
