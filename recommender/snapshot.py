"""From the database to the engine's columns."""

from datetime import datetime

import numpy as np
from django.db.models import BigIntegerField, BooleanField, ExpressionWrapper, QuerySet
from django.db.models.functions import Coalesce

from catalog.models import Title
from circulation.models import Loan
from library.core.unix_time import UnixTime
from readers.models import Reader
from recommender.eligibility import is_suggestable, shared_volume
from recommender.engine.data import UNKNOWN, Library, Loans, Readers, Titles


def read_titles() -> Titles:
    titles = Title.objects.order_by("pk").annotate(
        suggestable=ExpressionWrapper(is_suggestable(), BooleanField()), volume=shared_volume()
    )
    text = ("title", "author", "subjects", "class_number", "publisher")
    rows = titles.values_list("pk", *text, "year", "suggestable", "volume")
    return Titles.from_rows(rows.iterator())


def read_library(titles: Titles, readers: QuerySet[Reader], until: datetime) -> Library:
    """A loan dated in the future is a typing mistake, and would move the engine's present."""
    loans = Loan.objects.filter(reader__in=readers, borrowed_at__lte=until)
    reader_rows = readers.order_by("pk").values_list("pk", "college", "reader_type", "entry_year")
    return Library(Readers.from_rows(reader_rows), titles, _read_loans(loans))


def _read_loans(loans: QuerySet[Loan]) -> Loans:
    """In id order, and as numbers all the way, with no Python object that outlives its row."""
    returned_at = Coalesce(UnixTime("returned_at"), UNKNOWN, output_field=BigIntegerField())
    rows = loans.order_by().values_list(
        "pk", "reader", "title", UnixTime("borrowed_at"), returned_at, "renewals"
    )
    table = np.fromiter(rows.iterator(), (np.int64, 6))
    order = np.argsort(table[:, 0])
    return Loans(*(column[order] for column in table.T[1:]))
