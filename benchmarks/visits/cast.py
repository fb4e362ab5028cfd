"""The people and things that visits are about, drawn afresh for each."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache, cached_property
from itertools import cycle
from random import Random
from typing import Any, TypeVar

from django.db.models import Exists, Max, OuterRef

from benchmarks import searches
from benchmarks.visits.callers import Caller, Request
from catalog.languages import language_name
from catalog.models import Copy, Title
from circulation.accounts import Account
from circulation.models import Loan
from library.core import clock
from library.core.models import Branch, User
from library.core.staff import staff_named
from readers.models import Reader
from readers.services import account_of

TYPISTS = (
    searches.whole_title,
    searches.surname_and_two_words,
    searches.title_with_a_typo,
    searches.one_word,
)
ROOM_TO_BORROW = 3
LENT, RETURNED = "Lent until", "Returned."

T = TypeVar("T")


class Cast(ExitStack):
    def __init__(self, address: str, seed: int = 0) -> None:
        super().__init__()
        self.drawn: dict[object, Any] = {}
        self.address, self.random = address, Random(seed)
        self.visitor = Caller(address)
        self.branch = Branch.main()
        self.staff = cache(lambda role: Caller(address).signed_in(self.member(role)))
        self.staff_api = cache(lambda role: Caller(address).with_token(self.member(role)))

    def the(self, draw: Callable[["Cast"], T]) -> T:
        """The same one each time, until the next request is planned."""
        if draw not in self.drawn:
            self.drawn[draw] = draw(self)
        return self.drawn[draw]

    def member(self, role: str) -> User:
        user = staff_named(role)
        assert user
        return user

    def portal(self, reader: Reader | None = None) -> Caller:
        return Caller(self.address).signed_in(account_of(reader or self.reader()))

    def reader_api(self, reader: Reader | None = None) -> Caller:
        return Caller(self.address).with_token(account_of(reader or self.reader()))

    def reader(self) -> Reader:
        """One who is enrolled and has borrowed, and whom no earlier visit has spoilt."""
        readers = Reader.objects.filter(
            is_active=True,
            card_stopped=False,
            blocked=False,
            keeps_history=True,
            erasure_asked_at=None,
        )
        return next(found for pk in self._readers if (found := readers.filter(pk=pk).first()))

    def borrower(self) -> Reader:
        """One whom the desk will not refuse."""
        while True:
            reader = self.reader()
            if reader.loans.open().count() <= ROOM_TO_BORROW and not Account(reader).blocks:
                return reader

    def title(self) -> Title:
        """As often as it has been borrowed."""
        loans = Loan.objects.filter(pk__gte=self.random.randint(1, self._last_loan))
        return loans.earliest("pk").title

    def copy_on_the_shelf(self) -> Copy:
        while True:
            free = self.title().copies.filter(status=Copy.Status.AVAILABLE, title__holds=None)
            if copy := free.filter(reserves=None).first():
                return copy

    def open_loan(self) -> Loan:
        """One that the library came with, for as long as they last."""
        loans = Loan.objects.open().select_related("copy", "reader", "title")
        return next(loan for pk in self._open_loans if (loan := loans.filter(pk=pk).first()))

    def search(self) -> dict[str, str]:
        """A whole title, a surname and two words, a title with a typo, or one word."""
        while True:
            title = self.title()
            book = {"title": title.title, "author": title.author, "subjects": title.subjects}
            if typed := self.random.choice(TYPISTS)(book, self.random):
                return {"q": typed, **self.random.choice([{}, self._filter_passed_by(title)])}

    def _filter_passed_by(self, title: Title) -> dict[str, str]:
        """Any other would often leave nothing, and an empty page is quick."""
        is_in = title.copies.filter(status=Copy.Status.AVAILABLE).exists()
        filters = {
            "availability": "on_shelf" if is_in else "",
            "language": language_name(title.language),
            "decade": str(title.year // 10 * 10) if title.year else "",
        }
        passed = [{name: value} for name, value in filters.items() if value]
        return self.random.choice(passed or [{}])

    def find_and_lend(self, desk: Caller, reader: Reader, copy: Copy) -> list[Request]:
        book = self.scan(desk, mode="lend", code=copy.barcode, reader=reader.pk)
        card = self.scan(desk, mode="lend", code=reader.card_number)
        return [card, book.expecting(holding=LENT)]

    def take_back(self, desk: Caller, copy: Copy) -> Request:
        return self.scan(desk, mode="return", code=copy.barcode).expecting(holding=RETURNED)

    def scan(self, desk: Caller, **fields: object) -> Request:
        key = secrets.token_hex(12)
        return desk.post("circulation:scan", key=key, branch=self.branch.pk, **fields)

    @cached_property
    def _last_loan(self) -> int:
        return Loan.objects.aggregate(last=Max("pk"))["last"]

    @cached_property
    def _readers(self) -> Iterator[int]:
        has_borrowed = Exists(Loan.objects.filter(reader=OuterRef("pk")))
        enrolled = Reader.objects.filter(has_borrowed, expires_on__gt=clock.today())
        return cycle(self._shuffled(set(enrolled.values_list("pk", flat=True))))

    @cached_property
    def _open_loans(self) -> Iterator[int]:
        return iter(self._shuffled(set(Loan.objects.open().values_list("pk", flat=True))))

    def _shuffled(self, ids: set[int]) -> list[int]:
        return self.random.sample(sorted(ids), len(ids))
