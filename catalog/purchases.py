"""Readers' requests for books, and the library's answers."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Count, F, QuerySet
from django.utils.translation import gettext as _

from catalog.demand import wanted_key
from catalog.models import PurchaseRequest, WantedTitle
from catalog.search.words import words_of
from library.core import audit, clock
from library.core.errors import Refused
from library.core.jobs import enqueue
from library.core.models import Actor, User
from library.core.pacing import paced_slices

SEARCHES_IN_A_REQUEST = 5  # asking takes more trouble than searching, and says more
MOST_OPEN_REQUESTS = 20
KEEP_SEARCHES_FOR = timedelta(days=365)


@transaction.atomic
def request_purchase(
    *, user: User, title: str, author: str = "", note: str = ""
) -> PurchaseRequest:
    """Readers who ask for the same book, and searches for it, share one wanted title."""
    if (
        user.purchase_requests.filter(wanted__state=WantedTitle.State.OPEN).count()
        >= MOST_OPEN_REQUESTS
    ):
        message = _("You have %d requests waiting for an answer. Remove one to make another.")
        raise Refused.because("too_many_requests", message % MOST_OPEN_REQUESTS)
    wanted = _wanted(title, author)
    request, _is_new = wanted.requests.update_or_create(
        user=user, defaults={"note": note} if note else {}
    )
    audit.record(user, "purchase.requested")  # with no subject: it would outlive the request
    return request


def _wanted(title: str, author: str) -> WantedTitle:
    """The title alone decides, unless someone wants another author's book of that name."""
    today = clock.today()
    for words in (title, f"{title} {author}"):
        wanted, _is_new = WantedTitle.objects.select_for_update().get_or_create(
            key=wanted_key(words), defaults={"title": title, "last_wanted_on": today}
        )
        if _may_be_one_author(author, wanted.author):
            break
    wanted.author, wanted.last_wanted_on = wanted.author or author, today
    wanted.save(update_fields=["author", "last_wanted_on"])
    return wanted


def _may_be_one_author(one: str, other: str) -> bool:
    names, other_names = set(words_of(one)), set(words_of(other))
    return names <= other_names or other_names <= names


@transaction.atomic
def remove_request(*, request: PurchaseRequest, actor: Actor) -> None:
    request.delete()
    unwanted = WantedTitle.objects.filter(state=WantedTitle.State.OPEN, searches=0, requests=None)
    unwanted.filter(pk=request.wanted_id).delete()
    audit.record(actor, "purchase.request_removed")


@transaction.atomic
def decide_purchase(*, wanted: WantedTitle, state: str, answer: str = "", actor: Actor) -> None:
    WantedTitle.objects.filter(pk=wanted.pk).update(state=state, answer=answer)
    audit.record(actor, "purchase.decided", wanted, state=state)
    is_news = state != WantedTitle.State.OPEN
    if wanted.requests.update(has_news=is_news) and is_news and settings.MAIL_IS_SET_UP:
        enqueue("mail_purchase_news", wanted_id=wanted.pk)


def most_wanted(state: str) -> QuerySet[WantedTitle]:
    wanted = WantedTitle.objects.filter(state=state).annotate(readers=Count("requests"))
    demand = F("searches") + SEARCHES_IN_A_REQUEST * F("readers")
    return wanted.order_by(demand.desc(), "-last_wanted_on", "-pk")


def forget_old_searches() -> None:
    stale = WantedTitle.objects.filter(last_wanted_on__lt=clock.today() - KEEP_SEARCHES_FOR)
    unwanted = stale.filter(state=WantedTitle.State.OPEN, requests=None)
    for some in paced_slices(unwanted):
        (some & unwanted).delete()  # unless someone has just asked for it
