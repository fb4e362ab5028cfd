"""The cataloguer's work on titles that have loans and holds."""

import pytest

from catalog.copies import change_copies
from catalog.merging import merge_titles
from catalog.models import Copy, Stocktake
from catalog.stocktakes import Findings, start_stocktake
from catalog.titles import withdraw_title
from circulation.integrity import find_faults
from circulation.models import Hold, Loan
from circulation.services.checkouts import check_out
from circulation.services.history import set_keeps_history
from circulation.services.holds import place_hold
from circulation.services.losses import declare_lost
from circulation.services.returns import check_in
from circulation.transfer import import_loans
from library.core.errors import Refused
from library.core.models import Branch
from tests import factories
from tests.catalog.books import book


def lend(title):
    return check_out(reader=factories.reader(), copy=title.copies.get(), actor=None)


def test_a_merge_brings_the_loans_and_makes_one_queue(library):
    kept, merged = book("Emma", copies=[{}]), book("Emma", copies=[{}])
    lend(kept)
    loan = lend(merged)
    first, second = factories.reader(), factories.reader()
    factories.past_loan(first, merged)
    for reader, title in ((first, merged), (second, kept), (first, kept)):
        place_hold(reader=reader, title=title, actor=None)

    merge_titles(kept=kept, merged=merged, actor=None)
    assert kept.loans.count() == Loan.objects.count() == 3
    assert [hold.reader for hold in kept.holds.active().in_queue_order()] == [first, second]
    check_in(copy=loan.copy, actor=None)
    assert Hold.objects.get(state="ready").reader == first
    assert find_faults() == []


def test_importing_loans_again_after_a_merge_adds_none_and_relinks_none(library, tmp_path):
    kept, merged = book("Emma", record_id="K"), book("Emma", record_id="M")
    private = factories.reader(card_number="A")
    factories.reader(card_number="B")
    path = tmp_path / "loans.csv"
    path.write_text("card_number,record_id,borrowed_at\nA,M,2020-01-02\nB,M,2020-01-03\n")
    import_loans(path, history=True)
    set_keeps_history(reader=private, keeps=False, actor=None)
    merge_titles(kept=kept, merged=merged, actor=None)
    import_loans(path, history=True)
    assert (kept.loans.count(), private.loans.count()) == (2, 0)


def test_a_title_that_readers_wait_for_is_not_withdrawn(library):
    title = book("Emma", copies=[{}])
    place_hold(reader=factories.reader(), title=title, actor=None)
    with pytest.raises(Refused, match="Readers are waiting"):
        withdraw_title(title=title, actor=None)
    assert Copy.objects.get().status == "available"


def test_a_lost_copy_comes_back_only_through_the_desk(library):
    loan = lend(book("Emma", copies=[{}]))
    declare_lost(loan=loan, actor=None)
    with pytest.raises(Refused, match="still on a reader's account"):
        change_copies(copies=[loan.copy], changes={"status": "available"}, actor=None)
    assert change_copies(copies=[loan.copy], changes={"status": "withdrawn"}, actor=None) == 1


def test_a_copy_returned_during_a_stocktake_is_not_missing(library):
    loan = lend(book("Emma", copies=[{}]))
    unseen = factories.copy()
    stocktake = start_stocktake(stocktake=Stocktake(branch=Branch.main()), actor=None)
    check_in(copy=loan.copy, actor=None)
    assert list(Findings(stocktake).missing()) == [unseen.pk]
