"""Titles that search can find, as the cataloguer's form leaves them."""

from catalog.lookups import titles_in_order
from catalog.models import Copy, Title
from catalog.search import search
from catalog.titles import add_title
from library.core.models import Branch


def book(title, author="", *, copies=(), **fields):
    """Each of `copies` is a dictionary of a copy's fields."""
    new_copies = [Copy(**{"branch": Branch.main(), **copy}) for copy in copies]
    return add_title(
        title=Title(title=title, author=author, **fields), copies=new_copies, actor=None
    )


def found(typed, filters=None):
    return [title.title for title in titles_in_order(search(typed, filters).title_ids)]
