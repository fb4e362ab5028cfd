"""The menus. A link is shown to those who have its permission."""

from functools import cache
from typing import Any, NamedTuple

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from circulation.tabs import TABS
from library.accounts.idle import seconds_left
from library.backups.nightly import is_overdue
from library.core.models import Library
from library.core.roles import PERMISSIONS, Permission


class Link(NamedTuple):
    label: StrOrPromise
    url_name: str
    permission: Permission


READER_LINKS = [
    Link(_("Home"), "home", Permission.USE_PORTAL),
    Link(_("My loans"), "circulation:my_loans", Permission.USE_PORTAL),
    Link(_("My history"), "history", Permission.USE_PORTAL),
    Link(_("My lists"), "lists", Permission.USE_PORTAL),
    Link(_("Ask for a book"), "catalog:my_requests", Permission.USE_PORTAL),
    Link(_("Course reserves"), "circulation:courses", Permission.USE_PORTAL),
]

CIRCULATION_LINKS = [
    Link(_("Desk"), "circulation:desk", Permission.LEND),
    Link(_("Holds"), "circulation:pull_list", Permission.LEND),
    Link(_("Overdue loans"), "circulation:overdue", Permission.LEND),
    Link(_("Cash report"), "circulation:cash", Permission.LEND),
    Link(_("Course reserves"), "circulation:courses", Permission.LEND),
    Link(_("Outage"), "circulation:conflicts", Permission.LEND),
]

READERS_LINKS = [
    Link(_("Find a reader"), "readers:find", Permission.MANAGE_READERS),
    Link(_("Add a reader"), "readers:add", Permission.MANAGE_READERS),
    Link(_("Print cards"), "staff:cards", Permission.MANAGE_READERS),
    Link(_("Requests for erasure"), "privacy:requests", Permission.MANAGE_READERS),
]

YEAR_LINKS = [
    Link(_("Moving in"), "year:moving_in", Permission.ADMINISTER),
    Link(_("Intake"), "year:intake", Permission.ADMINISTER),
    Link(_("Change a cohort"), "year:cohort", Permission.ADMINISTER),
    Link(_("Move due dates"), "year:due_dates", Permission.ADMINISTER),
    Link(_("Graduation"), "year:graduation", Permission.ADMINISTER),
]

CATALOGUE_LINKS = [
    Link(_("Find a title"), "catalog:search", Permission.CATALOGUE),
    Link(_("Add a title"), "catalog:add_title", Permission.CATALOGUE),
    Link(_("Import and export"), "staff:imports", Permission.CATALOGUE),
    Link(_("Copies and shelves"), "catalog:batch_edit", Permission.CATALOGUE),
    Link(_("What to buy"), "catalog:wanted", Permission.CATALOGUE),
    Link(_("Themed shelves"), "recommender:shelves", Permission.CATALOGUE),
]

REPORT_LINKS = [
    Link(_("Dashboard"), "analytics:dashboard", Permission.VIEW_REPORTS),
]

ADMINISTRATION_LINKS = [
    Link(_("Status"), "staff:status", Permission.ADMINISTER),
    Link(_("Set-up"), "staff:set_up", Permission.ADMINISTER),
    Link(_("Lending rules"), "circulation:rules", Permission.ADMINISTER),
    Link(_("Suggestions"), "recommender:outcomes", Permission.ADMINISTER),
    Link(_("Training"), "recommender:training", Permission.ADMINISTER),
    Link(_("Evaluation"), "recommender:evaluation", Permission.ADMINISTER),
    Link(_("Colleges and reader types"), "readers:groups", Permission.ADMINISTER),
    Link(_("Self-service machines"), "staff:machines", Permission.ADMINISTER),
    Link(_("Staff"), "staff:members", Permission.ADMINISTER),
    Link(_("Audit trail"), "privacy:audit", Permission.ADMINISTER),
]

SECTIONS = [
    (_("My library"), READER_LINKS),
    (_("Circulation"), CIRCULATION_LINKS),
    (_("Readers"), READERS_LINKS),
    (_("Catalogue"), CATALOGUE_LINKS),
    (_("Reports"), REPORT_LINKS),
    (_("The year"), YEAR_LINKS),
    (_("Administration"), ADMINISTRATION_LINKS),
]

Menu = list[tuple[StrOrPromise, list[tuple[StrOrPromise, str]]]]


@cache
def menu_for(role: str) -> Menu:
    allowed = PERMISSIONS[role]
    sections = [
        (title, [(label, reverse(name)) for label, name, needs in links if needs in allowed])
        for title, links in SECTIONS
    ]
    return [(title, links) for title, links in sections if links]


@cache
def _first_tabs() -> dict[str, str]:
    """For each tab's address, that of the first in its row, which is the one in the menu."""
    rows = [[reverse(f"circulation:{name}") for _label, name in row] for row in TABS.values()]
    return {url: row[0] for row in rows for url in row}


@cache
def _granted_to(role: str | None) -> dict[str, bool]:
    """With what is not granted too, since a template is slow to find that a key is missing."""
    return {each: bool(role and each in PERMISSIONS[role]) for each in Permission}


def _current_link(path: str, menu: Menu) -> str:
    """The page's own link, or the nearest above it."""
    path = _first_tabs().get(path, path)
    urls = (url for _title, links in menu for _label, url in links)
    above = (url for url in urls if url == path or (url != "/" and path.startswith(url)))
    return max(above, key=len, default="")


def _warns_of_backups(request: HttpRequest, role: str | None) -> bool:
    """On the administration pages and the dashboard. The status page says so in its own way."""
    if not role or Permission.ADMINISTER not in PERMISSIONS[role]:
        return False
    page, library = getattr(request.resolver_match, "view_name", ""), Library.current()
    pages = {link.url_name for link in ADMINISTRATION_LINKS + REPORT_LINKS} - {"staff:status"}
    return page in pages and not library.is_sample and is_overdue(library.backed_up_at)


def page_frame(request: HttpRequest) -> dict[str, Any]:
    """What `base.html` needs, and `may.lend` and the like for any template."""
    role = getattr(getattr(request, "user", None), "role", None)
    menu = menu_for(role) if role else []
    return {
        "library": Library.current(),
        "languages": settings.LANGUAGES,  # each under its own name, untranslated
        "idle_seconds": seconds_left(request),
        "backup_is_overdue": _warns_of_backups(request, role),
        "menu": menu,
        "current_link": _current_link(request.path, menu),
        "may": _granted_to(role),
    }
