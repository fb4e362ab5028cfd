"""What each imported file held, what was loaded from it, and what going live would set off."""

from typing import Any

from catalog.models import Copy, Title
from circulation.models import Hold, LedgerEntry, Loan, NoticeItem
from circulation.services import ledger
from circulation.services.going_live import is_live
from circulation.services.losses import long_overdue
from library.core.models import AuditEntry
from library.staff.imports.kinds import KINDS
from readers.models import Reader

MOST_FILES = 100


def files() -> list[dict[str, Any]]:
    """Newest first. An import that changed nothing leaves no record."""
    kinds = {f"{name}.imported": kind for name, kind in KINDS.items()}
    entries = AuditEntry.objects.filter(action__in=kinds, reader_id=None).order_by("-pk")
    return [
        {
            "kind": kinds[entry.action].name,
            "label": kinds[entry.action].label,
            "at": entry.at,
            **entry.details,
        }
        for entry in entries[:MOST_FILES]
    ]


def holdings() -> dict[str, Any]:
    return {
        "titles": Title.objects.catalogued().count(),
        "copies": Copy.objects.count(),
        "readers": Reader.objects.count(),
        "loans": Loan.objects.count(),
        "open_loans": Loan.objects.open().count(),
        "holds": Hold.objects.active().count(),
        "brought_forward": ledger.total(LedgerEntry.objects.filter(kind=LedgerEntry.Kind.OPENING)),
        "owed": ledger.total(LedgerEntry.objects.all()),
    }


def on_going_live() -> dict[str, int]:
    # Asked for distinct readers, SQLite would walk every loan in its reader's order.
    overdue = list(Loan.objects.overdue().values_list("reader", flat=True))
    return {
        "overdue_loans": len(overdue),
        "overdue_readers": len(set(overdue)),
        "loans_to_be_lost": len(long_overdue()),
        "notices_waiting": NoticeItem.objects.filter(notice=None).count(),
    }


def reconciliation() -> dict[str, Any]:
    return {
        "live": is_live(),
        "files": files(),
        "holdings": holdings(),
        "on_going_live": on_going_live(),
    }
