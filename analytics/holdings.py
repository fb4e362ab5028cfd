"""The copies that the library held, and naming the titles of a list."""

from collections.abc import Sequence

import numpy as np
from django.urls import reverse
from django.utils.translation import gettext as _

from analytics.scope import Scope
from analytics.tables import Cell, Field, Key, text
from catalog.models import Title
from library.core.tables.bulk import one_of


def held_on(scope: Scope, day: int) -> np.ndarray:
    """The copies held at the end of that day. One with no date of purchase always was."""
    copies = scope.data.copies
    is_kept = (copies["withdrawn_day"] == 0) | (copies["withdrawn_day"] > day)
    return scope.narrow(copies) & (copies["acquired_day"] <= day) & is_kept


def best(scores: np.ndarray, wanted: np.ndarray, most: int) -> np.ndarray:
    """The ids with the highest scores, the lowest id first among equals."""
    ids = np.flatnonzero(wanted)
    if len(ids) > most:
        ids = ids[scores[ids] >= np.partition(scores[ids], -most)[-most]]
    return ids[np.argsort(-scores[ids], kind="stable")[:most]]


def title_fields() -> list[Field]:
    return [text("title", _("Title")), text("record_id", _("Record id"))]


def title_rows(ids: np.ndarray, *columns: Sequence[Cell]) -> list[Sequence[Cell]]:
    found = Title.objects.filter(pk__in=one_of(ids.tolist())).only("title", "record_id")
    address = reverse("title", args=[0]).removesuffix("0/")  # once, for up to 10,000 rows
    titles = {
        title.pk: (
            Key(str(title), str(title), url=f"{address}{title.pk}/"),
            title.record_id,
        )
        for title in found.iterator()
    }
    lines = zip(ids.tolist(), *columns, strict=True)
    return [(*titles[pk], *cells) for pk, *cells in lines if pk in titles]
