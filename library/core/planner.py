"""How PostgreSQL is asked to run this library's queries."""

from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper


def compile_no_queries(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """It overrates correlated subqueries, and then takes far longer to compile than to run them."""
    if connection.vendor == "postgresql":
        connection.connection.execute("SET jit = off")
