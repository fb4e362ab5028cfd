import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from recommender.engine.bundle import Bundle
from recommender.engine.fusion import candidates
from recommender.engine.ranking import Ranker, rank
from recommender.engine.reasons import FEWEST_READERS, Reason
from recommender.engine.training import train
from tests.installation import CHECKOUT
from tests.recommender.engine.planted import QUICK, college_of, library_of, some_readers
from tests.recommender.engine.simulated import school

CITING = {
    Reason.BECAUSE_YOU_BORROWED,
    Reason.NEXT_IN_SERIES,
    Reason.SAME_AUTHOR,
    Reason.READERS_ALSO_BORROWED,
}
ATTRIBUTE = st.none() | st.integers(0, 1)
READERS = st.dictionaries(st.integers(0, 9), st.tuples(ATTRIBUTE, ATTRIBUTE))
TITLES = st.lists(st.integers(0, 14), unique=True)
LOANS = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 14), st.integers(0, 900)), max_size=90)


def list_for(bundle, titles, *, college=None, had=(), top=10):
    """The list of a reader whom training never saw."""
    library = library_of([(1, college, None)], titles, [(1, title, 300) for title in had])
    return dict(rank(bundle, library, top))[1]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(READERS, TITLES, TITLES, TITLES, LOANS, LOANS, st.integers(0, 16))
@example({}, [], [], [], [], [], 5)
@example({1: (0, 0)}, [], [], [], [], [], 5)
@example({1: (0, 0)}, [1, 2, 3], [1, 2, 3], [], [], [], 2)
@example({1: (0, 0), 2: (1, 0)}, [1, 2, 3], [1, 2, 3, 4], [], [(1, 1, 0)], [(2, 4, 1)], 5)
def test_every_list_is_full_and_holds_only_what_may_be_suggested(
    readers, titles_then, titles_now, barred, loans_then, loans_since, top
):
    rows = [(reader, *attributes) for reader, attributes in readers.items()]
    trained = train(library_of(rows, titles_then, loans_then), None, QUICK)
    loans = loans_then + loans_since
    today = library_of([*rows, (10, 0, None)], titles_now, loans)
    today = replace(today, titles=replace(today.titles, suggestable=~np.isin(titles_now, barred)))

    lists = dict(rank(Bundle.from_files(trained.to_files()), today, top))

    assert list(lists) == [*readers, 10]
    for reader, suggestions in lists.items():
        had = {title for borrower, title, _ in loans if borrower == reader}
        open_to_them = set(titles_now) - set(barred) - had
        suggested = {suggestion.title_id for suggestion in suggestions}
        assert len(suggested) == len(suggestions) == min(top, len(open_to_them))
        assert suggested <= open_to_them
        for title, reason, cited in suggestions:
            assert cited in had if reason in CITING else cited is None
            assert reason is not Reason.NEW_IN_LIBRARY or title not in titles_then


def test_a_first_loan_outweighs_the_college_without_retraining(bundle, planted):
    suggestions = list_for(bundle, planted.titles.id, college=0, had=[603])

    assert {college_of(suggestion.title_id) for suggestion in suggestions} == {3}
    assert {suggestion.cited_title_id for suggestion in suggestions} == {603}


def test_the_cited_title_is_the_one_that_led_to_the_suggestion(bundle, planted):
    suggestions = list_for(bundle, planted.titles.id, had=[601, 604], top=30)

    assert {(college_of(each.title_id), each.cited_title_id) for each in suggestions} == {
        (1, 601),
        (4, 604),
    }


def test_a_new_reader_gets_their_colleges_titles(bundle, planted):
    suggestions = list_for(bundle, [*planted.titles.id, 9000], college=2)

    assert {(college_of(each.title_id), each.reason) for each in suggestions} == {
        (2, Reason.POPULAR_IN_COLLEGE)
    }


def test_another_colleges_titles_are_not_called_popular_in_yours(bundle, planted):
    suggestions = list_for(bundle, planted.titles.id, college=2, top=180)

    in_college = {each.title_id for each in suggestions if each.reason is Reason.POPULAR_IN_COLLEGE}
    assert {college_of(title) for title in in_college} == {2}


@pytest.mark.parametrize("college", [None, 99])
def test_a_reader_of_no_known_college_gets_borrowed_titles_then_new_ones_then_the_rest(college):
    loans = [(reader, 3, 0) for reader in range(FEWEST_READERS)]
    loans += [(reader, 2, 0) for reader in range(10, 9 + FEWEST_READERS)]
    readers = [(reader, None, None) for reader in range(20)]
    bundle = train(library_of(readers, [1, 2, 3], loans), None, QUICK)

    assert [each[:2] for each in list_for(bundle, [1, 2, 3, 4, 5], college=college)] == [
        (3, Reason.POPULAR_IN_LIBRARY),
        (2, Reason.FROM_THE_CATALOGUE),
        (5, Reason.NEW_IN_LIBRARY),
        (4, Reason.NEW_IN_LIBRARY),
        (1, Reason.FROM_THE_CATALOGUE),
    ]


def test_a_narrow_mask_still_gives_full_lists(bundle, planted):
    theme = college_of(planted.titles.id) == 5
    library = replace(planted, titles=replace(planted.titles, suggestable=theme))

    for _, suggestions in Ranker(bundle, planted.titles).rank(library.for_readers([5000, 5002])):
        assert [college_of(each.title_id) for each in suggestions] == [5] * 20


def test_a_readers_vector_lies_among_their_titles_or_else_their_colleges():
    library = school()
    ranker = Ranker(train(library, None, QUICK), library.titles)
    today = replace(library_of([(1, 0, 1), (2, 0, 1)], [], [(1, 47, 400)]), titles=library.titles)

    borrower, newcomer = ranker.reader_vectors(today)
    vectors = ranker.title_vectors(np.append(library.titles.id, 999))

    assert set(np.argsort(-vectors @ borrower)[:15]) == set(range(45, 60))
    assert np.linalg.norm(newcomer) == pytest.approx(1)
    assert not vectors[-1].any()


def test_ranking_imports_no_torch():
    script = "import sys, recommender.engine.ranking; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=CHECKOUT).returncode == 0


def test_a_list_does_not_depend_on_who_else_is_ranked(bundle, planted, monkeypatch):
    library = some_readers(planted)
    together, one = dict(rank(bundle, library, 5)), int(library.readers.id[3])
    monkeypatch.setattr(candidates, "SCORES_PER_SIGNAL", 0)
    monkeypatch.setattr(candidates, "FEWEST_IN_BATCH", 3)

    assert dict(rank(bundle, library, 5)) == together
    assert dict(Ranker(bundle, library.titles, threads=2).rank(library, 5)) == together
    assert dict(rank(bundle, library.for_readers([one]), 5)) == {one: together[one]}


def test_a_kept_ranker_gives_newcomers_only_what_may_be_suggested_now(bundle, planted):
    ranker, newcomer = Ranker(bundle, planted.titles), library_of([(1, 2, 1)])
    today = replace(newcomer, titles=planted.titles)
    first = dict(ranker.rank(today, 5))[1][0].title_id
    later = replace(today, titles=replace(planted.titles, suggestable=planted.titles.id != first))

    for library, top in ((today, 5), (later, 5), (later, 9)):
        assert list(ranker.rank(library, top)) == list(rank(bundle, library, top))
