"""Connections and their limits.

Each connection has a thread that only waits. A few workers do the talking to the database, so
many terminals need no more database connections than a few.
"""

import logging
import re
import select
import socket
import socketserver
import ssl
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from threading import Lock
from typing import Any

from django.db import close_old_connections

from circulation.sip2.conversation import Conversation, HangUp, RecentByTerminal
from circulation.sip2.resends import Recent

log = logging.getLogger(__name__)

WORKERS = 4
_LINE_END = re.compile(rb"[\r\n]")


@dataclass(frozen=True)
class Limits:
    message_bytes: int = 4096
    stall_seconds: float = 10  # to finish a message or a TLS handshake, or to take an answer
    login_seconds: float = 30
    idle_seconds: float = 3600
    connections: int = 200
    # Past these the oldest is dropped, so neither strangers nor dead connections keep anyone out.
    not_logged_in: int = 64
    for_each_terminal: int = 32


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = hasattr(socket, "SO_REUSEPORT")  # on Windows it would share the port
    request_queue_size = 128

    def __init__(
        self, host: str, port: int, tls: ssl.SSLContext | None = None, limits: Limits | None = None
    ) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.tls, self.limits = tls, limits or Limits()
        self.workers = ThreadPoolExecutor(WORKERS, "sip2")
        self.recent: RecentByTerminal = defaultdict(Recent)
        self._open: dict[socket.socket, int | None] = {}  # each with its terminal, oldest first
        self._lock = Lock()
        super().__init__((host, port), Connection)

    def get_request(self) -> tuple[socket.socket, Any]:
        peer, address = super().get_request()
        if self.tls:
            peer = self.tls.wrap_socket(peer, server_side=True, do_handshake_on_connect=False)
        return peer, address

    def verify_request(self, request: Any, client_address: Any) -> bool:
        has_room = len(self._open) < self.limits.connections
        if has_room:
            with self._lock:
                self._open[request] = None
            self.recount(request, None)
        return has_room

    def listens_to(self, peer: socket.socket) -> bool:
        return peer in self._open

    def recount(self, peer: socket.socket, terminal_id: int | None) -> None:
        most = self.limits.for_each_terminal if terminal_id else self.limits.not_logged_in
        with self._lock:
            if peer in self._open:
                self._open[peer] = terminal_id
            alike = [each for each, whose in self._open.items() if whose == terminal_id]
            for oldest in alike[:-most]:
                del self._open[oldest]
                _stop_listening(oldest)

    def shutdown_request(self, request: Any) -> None:
        with self._lock:
            self._open.pop(request, None)
        super().shutdown_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """No answer is the true one if the database is away: the terminal will send it again."""
        log.exception("A SIP2 request failed")

    def server_close(self) -> None:
        """What is being worked on is finished and answered."""
        with self._lock:
            for peer in self._open:
                _stop_listening(peer)
            self._open.clear()
        super().server_close()
        self.workers.shutdown()


def _stop_listening(peer: socket.socket) -> None:
    with suppress(OSError):
        socket.socket.shutdown(peer, socket.SHUT_RD)  # an SSLSocket's own would turn TLS off


class Connection(socketserver.BaseRequestHandler):
    server: Server

    def handle(self) -> None:
        self.conversation = Conversation(
            self.client_address[0], self.server.recent, self._has_hung_up
        )
        try:
            self._converse()
        except HangUp as cause:
            self._note(str(cause))
        except TimeoutError:
            self._note("it was silent for too long")
        except (ConnectionError, ssl.SSLEOFError):  # as when a health check connects and leaves
            pass
        except ssl.SSLError:
            self._note("TLS failed")

    def _converse(self) -> None:
        peer, conversation, limits = self.request, self.conversation, self.server.limits
        peer.settimeout(limits.stall_seconds)
        if self.server.tls:
            peer.do_handshake()
        for line in self._lines():
            answer = self.server.workers.submit(self._hear, line).result()
            self.server.recount(peer, conversation.terminal.pk if conversation.terminal else None)
            peer.settimeout(limits.stall_seconds)
            peer.sendall(answer)
            if not self.server.listens_to(peer):  # or one that never pauses would never end
                return
            if conversation.is_over:
                raise HangUp("too many of its logins or messages were wrong")

    def _has_hung_up(self) -> bool:
        """Only Linux can tell without reading. The server's own shutdown would look the same."""
        if not hasattr(select, "POLLRDHUP"):
            return False
        watch = select.poll()
        watch.register(self.request, select.POLLRDHUP)
        return bool(watch.poll(0)) and self.server.listens_to(self.request)

    def _hear(self, line: bytes) -> bytes:
        close_old_connections()  # as around a web request, so that a dead connection is replaced
        try:
            return self.conversation.hear(line)
        finally:
            close_old_connections()

    def _lines(self) -> Iterator[bytes]:
        """Deadlines are for whole messages, so that a trickle of bytes does not put them off."""
        limits, buffer = self.server.limits, b""
        log_in_by = time.monotonic() + limits.login_seconds
        heard_at = begun_at = time.monotonic()
        while True:
            deadline = heard_at + limits.idle_seconds if self.conversation.terminal else log_in_by
            if buffer:
                deadline = min(deadline, begun_at + limits.stall_seconds)
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            self.request.settimeout(left)
            if not (received := self.request.recv(limits.message_bytes)):
                return
            if not buffer:
                begun_at = time.monotonic()
            *lines, buffer = _LINE_END.split(buffer + received)
            buffer = buffer.lstrip(b"\0")
            if max(map(len, [*lines, buffer])) > limits.message_bytes:
                raise HangUp("its message was too long")
            for line in filter(None, (line.lstrip(b"\0") for line in lines)):
                yield line
                heard_at = begun_at = time.monotonic()

    def _note(self, cause: str) -> None:
        terminal = self.conversation.terminal
        fields = {"terminal": terminal and terminal.pk}
        log.warning("A SIP2 connection was closed: %s", cause, extra={"fields": fields})
