from datetime import date

import numpy as np
import pytest

from analytics import days


@pytest.mark.parametrize("times_each", [1, 3])  # with repeats, they are looked up in a table
@pytest.mark.parametrize("first", [date.min, date(1969, 11, 1), date(2024, 1, 1)])
def test_days_and_months_follow_the_calendar(first, times_each):
    ordinals = np.tile(np.arange(100, dtype=np.int32)[::-1] + first.toordinal(), times_each)
    dates = list(map(date.fromordinal, ordinals))
    months = days.months(ordinals)
    assert months.tolist() == [12 * (day.year - 1970) + day.month - 1 for day in dates]
    assert days.first_days(months).tolist() == [day.replace(day=1).toordinal() for day in dates]
