"""What is said on one connection: logging in, status, resending, and passing the rest on."""

import logging
from collections import defaultdict
from collections.abc import Callable

from django.utils import timezone, translation

from circulation import machines
from circulation.models import Machine
from circulation.sip2 import holds, items, patrons, resends
from circulation.sip2.exchange import Exchange, local_stamp
from circulation.sip2.messages import Code, Garbled, Request, compose, flag, parse, seal
from library.core import clock
from library.core.errors import Refused
from library.core.languages import language_of
from library.core.models import Library

log = logging.getLogger(__name__)

EXCHANGES: dict[Code, type[Exchange]] = {
    Code.PATRON_STATUS: patrons.PatronStatus,
    Code.PATRON_INFORMATION: patrons.PatronInformation,
    Code.END_SESSION: patrons.EndSession,
    Code.FEE_PAID: patrons.FeePaid,
    Code.BLOCK_PATRON: patrons.BlockPatron,
    Code.PATRON_ENABLE: patrons.PatronEnable,
    Code.ITEM_INFORMATION: items.ItemInformation,
    Code.ITEM_STATUS_UPDATE: items.ItemStatusUpdate,
    Code.CHECKOUT: items.Checkout,
    Code.CHECKIN: items.Checkin,
    Code.RENEW: items.Renew,
    Code.RENEW_ALL: items.RenewAll,
    Code.HOLD: holds.HoldRequest,
}
UNSUPPORTED = {Code.BLOCK_PATRON, Code.PATRON_ENABLE, Code.ITEM_STATUS_UPDATE}
LANGUAGES = {"001": "en-gb", "019": "zh-hans"}
SEND_AGAIN = seal("96", None, with_checksum=True)
TIMEOUT_AND_RETRIES = "300003"  # wait 30 seconds for an answer, and try three times
MOST_FAILED_LOGINS = 3
MOST_GARBLED_IN_A_ROW = 10

RecentByTerminal = defaultdict[int, resends.Recent]


class HangUp(Exception):
    """The message is logged, so it holds nothing that was sent."""


class Conversation:
    def __init__(
        self, address: str, recent: RecentByTerminal, has_hung_up: Callable[[], bool]
    ) -> None:
        self.address, self._recent, self._has_hung_up = address, recent, has_hung_up
        self.terminal: Machine | None = None
        self._language = ""  # until the terminal names one
        self._failed_logins = self._garbled = 0
        self._sequences: set[str | None] = set()
        self._last_request: Request | None = None
        self._last_answer = SEND_AGAIN

    @property
    def is_over(self) -> bool:
        return self._failed_logins >= MOST_FAILED_LOGINS or self._garbled >= MOST_GARBLED_IN_A_ROW

    def hear(self, line: bytes) -> bytes:
        try:
            request = parse(line)
        except Garbled:
            self._garbled += 1
            return SEND_AGAIN
        self._garbled = 0
        if self.terminal and request.code != Code.LOGIN:
            self.terminal = machines.still_admitted(self.terminal)
            if self.terminal is None:
                raise HangUp("its password was revoked")
        if request.code == Code.RESEND or self._is_last_again(request):
            return self._last_answer

        self._language = LANGUAGES.get(request["language"], self._language)
        language = self._language or language_of(None)
        with timezone.override(clock.zone()), translation.override(language):
            answer = self._answer(request)
        if request.code == Code.END_SESSION:
            self._language = ""
        self._sequences.add(request.sequence)
        self._last_request = request
        self._last_answer = seal(answer, request.sequence, request.has_checksum)
        return self._last_answer

    def _is_last_again(self, request: Request) -> bool:
        """A terminal that counts its requests repeats a number only to resend, perhaps redated."""
        last, counts = self._last_request, len(self._sequences - {None}) > 1
        if not (last and counts and request.sequence and request.code in EXCHANGES):
            return False
        return resends.digest(request, dated=False) == resends.digest(last, dated=False)

    def _answer(self, request: Request) -> str:
        if request.code == Code.LOGIN:
            return self._log_in(request)
        if self.terminal is None:
            if request.code == Code.STATUS:
                return self._status()
            raise HangUp("it has not logged in")
        recent = self._recent[self.terminal.pk]
        if request.code == Code.STATUS:
            recent.has_come_round(request, changes_something=False)
            return self._status()

        exchange = EXCHANGES[request.code](request, self.terminal)
        has_come_round = recent.has_come_round(request, exchange.changes_something)
        try:
            if exchange.changes_something:
                return resends.answer_once(exchange, has_come_round, self._has_hung_up)
            exchange.identify_reader()
            return exchange.answer()
        except Refused as refusal:
            return exchange.refuse(refusal)
        except resends.GivenUp:
            raise HangUp("it did not wait for the answer to a payment, which was undone") from None

    def _log_in(self, request: Request) -> str:
        self.terminal = machines.terminal_with(request["CN"], request["CO"], self.address)
        if self.terminal is None:
            self._failed_logins += 1
            log.warning("A SIP2 login failed")
        return "941" if self.terminal else "940"

    def _status(self) -> str:
        """Online, with returns, loans and renewals; no blocking of cards, and nothing offline."""
        terminal, name = self.terminal, Library.current().name
        abilities = flag(terminal) * 4 + "NN"
        return compose(
            f"98{abilities}{TIMEOUT_AND_RETRIES}{local_stamp(timezone.now())}2.00",
            [
                ("AO", name),
                ("AM", name),
                ("BX", "".join(flag(code not in UNSUPPORTED) for code in Code)),
                ("AN", terminal.branch if terminal else None),
            ],
        )
