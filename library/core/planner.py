"""How PostgreSQL is asked to run this library's queries."""

from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper


def advise_the_planner(connection: BaseDatabaseWrapper, **_: Any) -> None:
    if connection.vendor != "postgresql":
        return
    # It overrates correlated subqueries, and then takes far longer to compile than to run them.
    connection.connection.execute("SET jit = off")
    # The default is for a spinning disk, and has it read every title to list a few holds.
    connection.connection.execute(
        "SELECT set_config(name, '1.1', false) FROM pg_settings "
        "WHERE name = 'random_page_cost' AND source = 'default'"
    )
