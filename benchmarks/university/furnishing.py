"""What the university has besides its files. These run inside it, with Django set up."""

from decimal import Decimal
from pathlib import Path

from django.db import transaction

from analytics.interest import score_titles
from circulation.models import Rule
from circulation.services.going_live import go_live
from circulation.services.records import save_record
from library.core.roles import Role
from library.core.staff import appoint_staff
from library.serving.supervisor import LEAN_ALLOCATOR

STAFF = (Role.DESK, Role.CATALOGUER, Role.ANALYST, Role.ADMIN)


@transaction.atomic
def set_lending_terms() -> None:
    rule = Rule.objects.default()
    rule.fine_rate, rule.fine_cap, rule.debt_limit = Decimal("0.20"), Decimal(10), Decimal(20)
    save_record(record=rule, actor=None)


def open_the_doors() -> None:
    """Each staff account is named for its role."""
    for role in STAFF:
        appoint_staff(name=role.value, role=role, actor=None)
    go_live(actor=None)
    score_titles()


def allocator_settings() -> dict[str, str]:
    return LEAN_ALLOCATOR


def encode(kept: Path) -> None:
    """Fills the library's cache of text vectors, by way of a file that outlives the library."""
    from django.conf import settings

    from recommender import storage
    from recommender.engine import text
    from recommender.snapshot import read_titles

    cache = text.cache_from_bytes(kept.read_bytes() if kept.exists() else b"")
    known = len(cache)
    titles = read_titles()
    text.encode_titles(titles, cache, settings.TEXT_MODEL)
    content = text.cache_to_bytes(cache)
    if len(cache) > known:
        kept.write_bytes(content)
    storage.write_file(storage.TEXT_CACHE, content)
