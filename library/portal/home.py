"""The first page: a welcome for visitors, a reader's own library, or a clerk's first task."""

from collections import Counter

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from catalog.models import Title
from circulation.accounts import Account
from circulation.models import Hold, Loan
from library.core.models import User
from library.core.prepared import prepared
from library.core.roles import Role
from library.navigation import menu_for
from library.portal.forms import InterestsForm
from readers.models import Reader
from recommender.audience import Audience
from recommender.engine.reasons import Reason
from recommender.feedback.showings import record_showings
from recommender.models import ThemedShelf
from recommender.personal.interests import interests_to_offer
from recommender.personal.shelves import shelves_for

NEWEST_SHOWN = 12
LOANS_SHOWN = 4
LOANS_THAT_TELL = 5  # with this many, the question about interests comes folded


def show(request: HttpRequest) -> HttpResponse:
    user = request.user
    if not isinstance(user, User):
        newest = Title.objects.filter(withdrawn_on=None).order_by("-pk")[:NEWEST_SHOWN]
        return render(request, "portal/welcome.html", {"newest": newest})
    if user.is_reader:
        return _reader_home(request, user.reader)
    if user.role == Role.ADMIN:
        return redirect("analytics:dashboard")
    _heading, links = menu_for(user.role)[0]
    _label, first_url = links[0]
    return redirect(first_url)


@prepared
def _themed_shelves() -> QuerySet[ThemedShelf]:
    return ThemedShelf.objects.stocked()


def _reader_home(request: HttpRequest, reader: Reader) -> HttpResponse:
    audience, account = Audience([reader]), Account(reader)
    loans = [loan for loan in account.loans if loan.state == Loan.State.OPEN]
    shelves, preferences = shelves_for(audience), audience.preferences_of(reader.pk)
    record_showings(reader, [shelf.suggestions for shelf in shelves])
    context = {
        "reader": reader,
        "account": account,
        "to_collect": [hold for hold in account.holds if hold.state == Hold.State.READY],
        "loans": loans[:LOANS_SHOWN],
        "loan_count": len(loans),
        "now": timezone.now(),
        "shelves": _themed_shelves(),
        "own_shelves": shelves,
        "preferences": preferences,
    }
    if preferences.personalised and not preferences.welcomed:
        borrowed = Counter(audience.met[reader.pk].values())[Reason.BECAUSE_YOU_BORROWED]
        context |= {
            "interests_form": InterestsForm(),
            "offered": interests_to_offer(),
            "has_a_history": borrowed >= LOANS_THAT_TELL,
        }
    return render(request, "portal/home.html", context)
