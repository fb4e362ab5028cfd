"""Moments as numbers, for reading so many rows that a `datetime` for each would be the cost."""

from typing import Any

from django.db import models


class UnixTime(models.Func):
    """Whole seconds, or null."""

    template = "FLOOR(EXTRACT(EPOCH FROM %(expressions)s))::bigint"
    output_field = models.BigIntegerField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        # The fraction is cut off, or the last instant of a day would round into the next.
        days = "julianday(substr(%(expressions)s, 1, 19)) - 2440587.5"
        template = f"CAST(round(({days}) * 86400) AS INTEGER)"
        return self.as_sql(compiler, connection, template=template, **extra)
