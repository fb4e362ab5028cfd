"""Who borrows what, and when, with tastes planted for a recommender to find.

A loan comes from one of the reader's own three topics, their college's topics, the reading list
of their college and year, or the whole library. Readers' keenness and titles' appeal are
log-normal. Time is in days from today's midnight.
"""

from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from benchmarks.university.catalogue import TITLES_IN_A_TOPIC

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

PAST_DAYS, FUTURE_DAYS = 6 * 365, 90
COLLEGES = 30
# Each type's share of readers, and for how many years they stay.
READER_TYPES = {"Undergraduate": (0.72, 4), "Postgraduate": (0.23, 3), "Faculty": (0.05, 40)}
SOURCES = {"own": 0.45, "college": 0.2, "course": 0.1, "anywhere": 0.25}
OWN_TOPICS, READING_LIST = 3, 25
SHARE_BOUGHT_LATELY = 0.25
MONTH_WEIGHTS = np.array([0.7, 0.5, 1.3, 1.2, 1.1, 0.9, 0.4, 0.3, 1.4, 1.3, 1.2, 1.0])


@dataclass
class People:
    college: Ints
    reader_type: Ints
    entry_year: Ints
    arrives: Ints
    leaves: Ints


@dataclass
class Loans:
    reader: Ints
    title: Ints
    lent: Floats
    back: Floats


class Borrowing:
    def __init__(self, readers: int, topics: int, today: date) -> None:
        self._random = random = np.random.default_rng(0)
        self._today, self._topics = np.datetime64(today), topics
        self.people = self._people(readers, today.year - (today.month < 9))
        titles = topics * TITLES_IN_A_TOPIC
        topic_appeal = random.lognormal(0, 0.8, topics)
        self.appeal = random.lognormal(0, 1.3, titles) * topic_appeal.repeat(TITLES_IN_A_TOPIC)
        is_new = random.random(titles) < SHARE_BOUGHT_LATELY
        self.acquired = -random.integers(1, PAST_DAYS * np.where(is_new, 1, 4))
        self.acquired[~is_new] -= PAST_DAYS
        self._appeal_so_far = np.concatenate([[0], self.appeal.cumsum()])
        shape = (COLLEGES, max(topics // 12, 1))
        self._college_topics = random.choice(topics, shape, p=topic_appeal / topic_appeal.sum())
        self._own_topics = self._of_college(self.people.college.repeat(OWN_TOPICS))
        self._own_topics[::OWN_TOPICS] = random.integers(topics, size=readers)  # a pastime
        courses = np.arange(COLLEGES).repeat(4 * READING_LIST)
        self._reading_lists = self._in_topic(self._of_college(courses)).reshape(COLLEGES, 4, -1)

    def loans(self, past: int) -> Loans:
        """That many before today, in order, and then those of the days to come."""
        people, random = self.people, self._random
        days = np.arange(-PAST_DAYS, FUTURE_DAYS)
        dates = self._today + days
        busy = MONTH_WEIGHTS[dates.astype("datetime64[M]").astype(int) % 12]
        busy_so_far = np.append(0, (busy * np.where(np.is_busday(dates), 1.15, 0.6)).cumsum())
        first, last = (
            busy_so_far[np.clip(day + PAST_DAYS, 0, len(days))]
            for day in (people.arrives, people.leaves)
        )
        chance = (last - first) * random.lognormal(0, 1.1, len(first))
        reader = random.choice(len(chance), past * 5 // 4, p=chance / chance.sum())
        day = days[np.searchsorted(busy_so_far, random.uniform(first[reader], last[reader])) - 1]
        drawn = int(np.searchsorted((day < 0).cumsum(), past)) + 1
        reader, day = reader[:drawn], day[:drawn]
        title = self._titles(reader, day)
        while len(unbought := np.flatnonzero(self.acquired[title] > day)):
            title[unbought] = self._titles(reader[unbought], day[unbought])
        lent = day + self._time_of_day(drawn)
        back = day + np.ceil(random.gamma(3, 7, drawn)) + self._time_of_day(drawn)
        order = lent.argsort()
        return Loans(reader[order], title[order], lent[order], back[order])

    def _people(self, count: int, this_year: int) -> People:
        random = self._random
        shares, stays = np.array(list(READER_TYPES.values())).T
        kind = random.choice(len(shares), count, p=shares)
        sizes = 1 / np.arange(3, COLLEGES + 3)
        entry_year = this_year - random.integers(9, size=count)

        def september(years: Ints) -> Ints:
            months = ((years - 1970) * 12 + 8).astype("datetime64[M]")
            return (months - self._today).astype(int)

        return People(
            random.choice(COLLEGES, count, p=sizes / sizes.sum()),
            kind,
            entry_year,
            september(entry_year),
            september(entry_year + stays[kind].astype(int)),
        )

    def _titles(self, reader: Ints, day: Ints) -> Ints:
        random, count, college = self._random, len(reader), self.people.college[reader]
        own = self._own_topics[reader * OWN_TOPICS + random.integers(OWN_TOPICS, size=count)]
        year = np.minimum((day - self.people.arrives[reader]) // 365, 3)
        options = {
            "own": self._in_topic(own),
            "college": self._in_topic(self._of_college(college)),
            "course": self._reading_lists[college, year, random.integers(READING_LIST, size=count)],
            "anywhere": self._by_appeal(np.zeros_like(reader), len(self.appeal)),
        }
        source = random.choice(len(SOURCES), count, p=list(SOURCES.values()))
        return np.choose(source, [options[name] for name in SOURCES])

    def _of_college(self, college: Ints) -> Ints:
        place = self._random.integers(self._college_topics.shape[1], size=len(college))
        return self._college_topics[college, place]

    def _in_topic(self, topic: Ints) -> Ints:
        return self._by_appeal(topic * TITLES_IN_A_TOPIC, TITLES_IN_A_TOPIC)

    def _by_appeal(self, first: Ints, among: int) -> Ints:
        drawn = self._random.uniform(self._appeal_so_far[first], self._appeal_so_far[first + among])
        return np.searchsorted(self._appeal_so_far, drawn, side="right") - 1

    def _time_of_day(self, count: int) -> Floats:
        return self._random.triangular(8, 16, 22, count) / 24
