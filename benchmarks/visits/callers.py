"""A browser or an API client, over one kept connection. httpx would add time of its own."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

from django.conf import settings
from django.core.files.base import ContentFile
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import reverse
from django.utils.crypto import get_random_string

from library.accounts.idle import LAST_SEEN
from library.core.credentials import create_token
from library.core.models import AuditEntry, User
from library.privacy.audit_words import VIEWS

KEPT_OPEN_SECONDS = 5  # the server closes an idle connection


class Answer(NamedTuple):
    status: int
    body: bytes
    milliseconds: float


class Unexpected(Exception):
    """A refusal or an error page, whose time says nothing."""


class Caller:
    """A visitor, until signed in or given a token."""

    def __init__(self, address: str) -> None:
        self._connection = HTTPConnection(urlsplit(address).netloc, timeout=300)
        self._used_at = 0.0
        csrf = get_random_string(32)
        self.cookies = {settings.CSRF_COOKIE_NAME: csrf}
        self.headers = {"X-CSRFToken": csrf}

    def signed_in(self, user: User) -> "Caller":
        client = Client()
        client.force_login(user)
        session = client.session
        session[LAST_SEEN] = int(time.time())
        session.save()
        self.cookies[settings.SESSION_COOKIE_NAME] = str(session.session_key)
        return self

    def with_token(self, user: User) -> "Caller":
        self.cookies = {}
        self.headers = {"Authorization": f"Bearer {create_token(user=user, actor=None)}"}
        return self

    def get(self, url_name: str, /, *arguments: object, **query: object) -> "Request":
        path = reverse(url_name, args=arguments)
        return Request(self, url_name, "GET", f"{path}?{urlencode(query)}".rstrip("?"))

    def post(self, url_name: str, /, *arguments: object, **fields: object) -> "Request":
        return self.write("POST", url_name, *arguments, **fields)

    def write(self, method: str, url_name: str, /, *arguments: object, **fields: Any) -> "Request":
        """An upload if there is a file, JSON with a token, and otherwise a form."""
        if any(isinstance(value, ContentFile) for value in fields.values()):
            kind, body = MULTIPART_CONTENT, encode_multipart(BOUNDARY, fields)
        elif "Authorization" in self.headers:
            kind, body = "application/json", json.dumps(fields, default=str).encode()
        else:
            kind, body = "application/x-www-form-urlencoded", urlencode(fields, doseq=True).encode()
        path = reverse(url_name, args=arguments)
        return Request(self, url_name, method, path, body, {"Content-Type": kind})

    def send(self, method: str, path: str, body: bytes, headers: Mapping[str, str]) -> Answer:
        if time.monotonic() - self._used_at > KEPT_OPEN_SECONDS:
            self._connection.close()
            self._connection.connect()
        cookies = {"Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items())}
        started = time.perf_counter()
        self._connection.request(method, path, body or None, {**self.headers, **cookies, **headers})
        response = self._connection.getresponse()
        content = response.read()
        self._used_at = time.monotonic()
        milliseconds = 1000 * (time.perf_counter() - started)
        for header in response.headers.get_all("Set-Cookie", []):
            if session := SimpleCookie(header).get(settings.SESSION_COOKIE_NAME):
                self.cookies[session.key] = session.value
        return Answer(response.status, content, milliseconds)


@dataclass
class Request:
    caller: Caller
    url_name: str
    method: str
    path: str
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    statuses: tuple[int, ...] = (200, 201, 202, 204)
    must_hold: str = ""
    must_be_audited: bool = False  # a page redirects whether or not it refused

    def expecting(self, *statuses: int, holding: str = "") -> "Request":
        self.statuses, self.must_hold = statuses or self.statuses, holding
        return self

    def send(self) -> Answer:
        latest = AuditEntry.objects.latest("pk").pk if self.must_be_audited else 0
        answer = self.caller.send(self.method, self.path, self.body, self.headers)
        if answer.status not in self.statuses or self.must_hold.encode() not in answer.body:
            raise Unexpected(f"{self.method} {self.path}: {answer.status} {answer.body[:600]!r}")
        changes = AuditEntry.objects.exclude(action__in=VIEWS)
        if self.must_be_audited and not changes.filter(pk__gt=latest).exists():
            raise Unexpected(f"{self.method} {self.path}: nothing was changed")
        return answer
