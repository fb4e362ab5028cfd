from dataclasses import replace

import numpy as np
import pytest

from recommender.engine.data import DAY, UNKNOWN
from recommender.engine.fusion import candidates, matrices
from recommender.engine.fusion.candidates import FEATURES
from recommender.engine.fusion.content import Content
from recommender.engine.fusion.slices import NEVER, Lesson, Slice, windows
from recommender.engine.settings import FusionSettings
from tests.recommender.engine.simulated import medical_school


@pytest.mark.parametrize("new", [False, True])
def test_no_feature_sees_a_loan_return_or_renewal_later_than_its_slice(new):
    library, rng = medical_school(), np.random.default_rng(0)
    loans = replace(library.loans, returned_at=library.loans.borrowed_at + 40 * DAY)
    cut, end = windows(library, FusionSettings())[3]
    later, still_out = loans.borrowed_at >= cut, loans.returned_at >= cut
    another_future = replace(
        loans,
        title_id=np.where(later, rng.permutation(loans.title_id), loans.title_id),
        borrowed_at=loans.borrowed_at + later * 90 * DAY,
        returned_at=np.where(still_out, UNKNOWN, loans.returned_at),
        renewals=loans.renewals + still_out,
    )
    content = Content.of(library.titles)

    def features(loans):
        past = Slice.of(
            replace(library, loans=loans), content, content.vectors(None, 0), cut, end, 0
        )
        rows = np.flatnonzero((past.earlier.lengths == 0) == new)
        return np.vstack([each.features for each in past.candidates(rows)])

    seen = features(loans)
    assert seen[:, FEATURES.index("on_loan")].any()
    np.testing.assert_array_equal(seen, features(another_future))


def test_a_slice_asks_only_for_titles_new_to_the_reader_within_its_window():
    library = medical_school()
    cut, end = windows(library, FusionSettings())[4]
    content = Content.of(library.titles)
    past = Slice.of(library, content, content.vectors(None, 0), cut, end, 0)
    loans = library.loans

    def pairs(which):
        return set(zip(loans.reader_id[which], loans.title_id[which], strict=True))

    expected = pairs(loans.borrowed_at < end) - pairs(loans.borrowed_at < cut)
    assert set(zip(*past.later.pairs(), strict=True)) == expected != set()


def test_a_slices_lessons_are_bounded_and_do_not_depend_on_its_threads(monkeypatch):
    monkeypatch.setattr(candidates, "SCORES_PER_SIGNAL", 0)
    monkeypatch.setattr(candidates, "FEWEST_IN_BATCH", 4)
    monkeypatch.setattr(matrices, "ROWS_AT_ONCE", 50)
    library = medical_school()
    content, span = Content.of(library.titles), windows(library, FusionSettings())[2]

    def features(threads, most):
        past = Slice.of(library, content, content.vectors(None, 0), *span, 0, threads)
        rng, settings = np.random.default_rng(0), FusionSettings(candidates_per_slice=most)
        lessons = past.lessons(past.borrowers(new=False, most=30, rng=rng), settings, rng)
        return np.vstack([lesson.features for lesson in lessons])

    whole = features(1, 10**6)

    np.testing.assert_array_equal(features(2, 10**6), whole)
    assert len(features(1, len(whole) // 2)) == pytest.approx(len(whole) / 2, rel=0.2)


def test_the_order_that_is_put_on_trial_learns_nothing_from_the_trials_loans():
    lesson = Lesson(np.zeros((3, 1)), np.array([10, 20, NEVER]), np.array([10, 15, 20]))

    example = lesson.known_before(20)

    assert (example.hits.tolist(), example.next_titles) == ([True, False, False], 2)
