"""Asking the database which titles hold some terms. Only this file knows the two dialects."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db import connection

from catalog.models import Copy
from catalog.search import terms

AVAILABILITY = {
    "on_shelf": (Copy.Status.AVAILABLE, Copy.Status.LIBRARY_USE_ONLY),
    "on_loan": (Copy.Status.ON_LOAN,),
}
HELD = tuple(status for status in Copy.Status if status != Copy.Status.WITHDRAWN)


@dataclass(frozen=True)
class Filters:
    availability: str = ""
    branch: int | None = None
    main_class: str = ""
    language: str = ""
    decade: int | None = None
    withdrawn: bool = False  # only withdrawn titles, in place of only current ones


# A condition is text in the database's own query syntax. No term holds a quotation mark.
def term(text: str) -> str:
    return f'"{text}"' if _is_sqlite() else f"'{text}'"


def prefix(text: str) -> str:
    return f'"{text}"*' if _is_sqlite() else f"'{text}':*"


def all_of(conditions: Iterable[str]) -> str:
    return f"({(' AND ' if _is_sqlite() else ' & ').join(conditions)})"


def any_of(conditions: Iterable[str]) -> str:
    return f"({(' OR ' if _is_sqlite() else ' | ').join(conditions)})"


def matching_titles(condition: str | None, filters: Filters, limit: int) -> list[int]:
    """Up to `limit` ids, in no promised order. With no condition, the filters alone decide."""
    wanted, copy = _with_facets(condition, filters), _copy_condition(filters)
    with_copy = f"AND EXISTS (SELECT 1 FROM catalog_copy WHERE title_id = {{}} AND {copy})"
    if not wanted and copy:
        sql = f"""SELECT DISTINCT title_id FROM catalog_copy found WHERE {copy} AND EXISTS
            (SELECT 1 FROM catalog_searchentry WHERE title_id = found.title_id AND NOT withdrawn)
            ORDER BY 1 DESC"""
    elif not wanted:
        sql = "SELECT title_id FROM catalog_searchentry WHERE NOT withdrawn ORDER BY 1 DESC"
    elif _is_sqlite():
        sql = f"""SELECT rowid FROM catalog_searchindex found WHERE catalog_searchindex MATCH %s
            {copy and with_copy.format("found.rowid")} ORDER BY 1 DESC"""
    else:
        # The subquery hides the terms from the planner, which would scan the table for common
        # ones, and MATERIALIZED hides the limit, which would make it scan when that is small.
        # Ordering would make it read every match.
        sql = f"""WITH matched AS MATERIALIZED (SELECT title_id FROM catalog_searchentry found
            WHERE vector @@ (SELECT %s::tsquery) {copy and with_copy.format("found.title_id")})
            SELECT title_id FROM matched"""
    with connection.cursor() as cursor:
        cursor.execute(f"{sql} LIMIT {limit:d}", [wanted] if wanted else [])
        return [row[0] for row in cursor.fetchall()]


def _with_facets(condition: str | None, filters: Filters) -> str:
    facets = {"class": filters.main_class, "language": filters.language, "decade": filters.decade}
    needed = [term(terms.facet(name, value)) for name, value in facets.items() if value]
    needed += [condition] if condition else []
    if filters.withdrawn:
        return all_of([*needed, term(terms.WITHDRAWN)])
    but_not = " NOT " if _is_sqlite() else " & !"
    return all_of(needed) + but_not + term(terms.WITHDRAWN) if needed else ""


def _copy_condition(filters: Filters) -> str:
    """Availability is read from the copies, never from the index."""
    if not (filters.availability or filters.branch):
        return ""
    statuses = ",".join(f"'{status}'" for status in AVAILABILITY.get(filters.availability, HELD))
    at_branch = f" AND branch_id = {filters.branch:d}" if filters.branch else ""
    return f"status IN ({statuses}){at_branch}"


def rows_for(title_ids: Iterable[int], table: str, columns: Iterable[str]) -> list[tuple]:
    """As `values_list`, which takes longer to prepare a thousand ids than to fetch their rows."""
    ids = ",".join(f"{title_id:d}" for title_id in title_ids)
    if not ids:
        return []
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {','.join(columns)} FROM {table} WHERE title_id IN ({ids})")
        return cursor.fetchall()


def _is_sqlite() -> bool:
    return connection.vendor == "sqlite"
