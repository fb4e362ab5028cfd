"""Search. The database finds the titles that hold some terms; all else is done here, in the same
way for SQLite and PostgreSQL. See docs/search.md."""

from catalog.search.finding import Results, complete, search
from catalog.search.indexing import index_titles
from catalog.search.matching import Filters

__all__ = ["Filters", "Results", "complete", "index_titles", "search"]
