"""A suggestion's reason, in words."""

from django.utils.translation import gettext_lazy as _

from catalog.models import Title
from library.core.text import shortened
from recommender.engine.reasons import Reason

CITED_TITLE_CHARACTERS = 60

_SENTENCES = {
    Reason.BECAUSE_YOU_BORROWED: _("Because you borrowed “%(title)s”"),
    Reason.BECAUSE_YOU_SAVED: _("Because you saved “%(title)s”"),
    Reason.BECAUSE_YOU_LIKED: _("Because you liked “%(title)s”"),
    Reason.BECAUSE_YOU_ASKED_FOR: _("Because you placed a hold on “%(title)s”"),
    Reason.YOUR_INTEREST: _("For your interest in “%(title)s”"),
    Reason.NEXT_IN_SERIES: _("Follows “%(title)s”"),
    Reason.SAME_AUTHOR: _("By the author of “%(title)s”"),
    Reason.READERS_ALSO_BORROWED: _("Readers of “%(title)s” also borrowed this"),
    Reason.POPULAR_IN_COLLEGE: _("Popular in your college"),
    Reason.POPULAR_IN_LIBRARY: _("Popular in the library"),
    Reason.FOR_READERS_LIKE_YOU: _("Chosen for your college and reader type"),
    Reason.NEW_IN_LIBRARY: _("New in the library"),
    Reason.FROM_THE_CATALOGUE: _("From the catalogue"),
}


def in_words(reason: Reason, cited: Title | str | None) -> str:
    return _SENTENCES[reason] % {"title": shortened(str(cited or ""), CITED_TITLE_CHARACTERS)}
