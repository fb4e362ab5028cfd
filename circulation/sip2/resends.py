"""Telling a request that is sent again from a new one that looks the same.

A request is known by all that it says, its date and sequence number included, and its answer is
stored in its own transaction. So a resend is recognised on any connection, and after a restart.
The same text can be a new request only where the date has not moved, or there is none.
"""

import json
from collections import deque
from collections.abc import Callable
from datetime import timedelta
from threading import Lock
from typing import NamedTuple

from circulation.repeats import Answer, free_key, once
from circulation.sip2.exchange import Exchange
from circulation.sip2.messages import Code, Request
from library.core.encryption import keyed_hash
from library.core.errors import Refused

SEQUENCE_NUMBERS = 10
REMEMBERED = 200
UNDATED_RESENT_WITHIN = timedelta(minutes=1)


class GivenUp(Exception):
    """The terminal hung up before its request was committed."""


class Heard(NamedTuple):
    digest: str
    sequence: str | None
    date: str
    changes_something: bool


class Recent:
    """One terminal's latest requests, over all its connections."""

    def __init__(self) -> None:
        self._heard: deque[Heard] = deque(maxlen=REMEMBERED)
        self._lock = Lock()

    def has_come_round(self, request: Request, changes_something: bool) -> bool:
        """Note the request. True if it was heard before, but its number has since been freed."""
        this = Heard(digest(request), request.sequence, request["date"].strip(), changes_something)
        with self._lock:
            earlier = list(self._heard)
            self._heard.append(this)
        if this not in earlier:
            return False
        since = set(earlier[len(earlier) - earlier[::-1].index(this) :])
        if this.date and any(other.date not in ("", this.date) for other in since):
            return False  # the terminal's clock has moved on, so a new request would show it
        return len(since) >= SEQUENCE_NUMBERS - 1 or any(
            other.changes_something and other.sequence == this.sequence for other in since
        )


def digest(request: Request, *, dated: bool = True) -> str:
    fixed = {name: value for name, value in request.fixed.items() if dated or name != "date"}
    return keyed_hash("sip2", json.dumps([request.code, fixed, request.named, request.sequence]))


def answer_once(exchange: Exchange, has_come_round: bool, has_hung_up: Callable[[], bool]) -> str:
    request, actor = exchange.request, exchange.actor
    key = digest(request)
    if request.code == Code.FEE_PAID and request["BK"]:
        # The payment device's own number is surer than anything else in the message.
        key = json.dumps(
            [request["date"][:8], *(request[name] for name in ("BK", "AA", "BV", "CG"))]
        )
    elif has_come_round:
        free_key(actor, key)
    elif not request["date"].strip():
        free_key(actor, key, older_than=UNDATED_RESENT_WITHIN)

    fresh, turned_away = [], None
    try:
        exchange.identify_reader()
    except Refused as refusal:  # what was done before the card or PIN stopped working is still done
        turned_away = refusal

    def work() -> Answer:
        if turned_away:
            raise turned_away
        fresh.append(exchange.answer())
        if request.code == Code.FEE_PAID and not request["BK"] and has_hung_up():
            # It will send this again, or hand the money back. With a new date, nothing would tell
            # that resend from a second payment.
            raise GivenUp
        return Answer(fresh[0] if exchange.may_be_kept else None, exchange.reader_id)

    kept, _is_repeat = once(actor, key, "sip2", work)
    return fresh[0] if fresh else kept or exchange.answer_forgotten()
