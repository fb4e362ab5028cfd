from recommender.models.bandit import Landmarks, ReaderGroup
from recommender.models.feedback import DailyOutcome, Feedback, Policy, Showing, Trial
from recommender.models.lists import (
    CohortList,
    Generation,
    ReaderList,
    RelatedTitles,
    ShelfFront,
    ThemedShelf,
)
from recommender.models.personal import Opinion, Preferences
from recommender.models.shares import Share, SharedWork

__all__ = [
    "CohortList",
    "DailyOutcome",
    "Feedback",
    "Generation",
    "Landmarks",
    "Opinion",
    "Policy",
    "Preferences",
    "ReaderGroup",
    "ReaderList",
    "RelatedTitles",
    "Share",
    "SharedWork",
    "ShelfFront",
    "Showing",
    "ThemedShelf",
    "Trial",
]
