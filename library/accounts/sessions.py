"""From a request's cookie to its session and its user, in two prepared queries."""

from datetime import datetime

from allauth.account import auth_backends
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from library.core.models import User
from library.core.prepared import prepared


@prepared
def _live_session(key: str, now: datetime) -> QuerySet[Session, str]:
    live = Session.objects.filter(session_key=key, expire_date__gt=now)
    return live.values_list("session_data", flat=True)


@prepared
def _active_user(pk: int) -> QuerySet[User]:
    """A reader's record comes too, since nearly all of their pages need it."""
    return User.objects.filter(pk=pk, is_active=True).select_related("reader")


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, object]:
        stored = _live_session.first(self.session_key or "", timezone.now())
        if stored is None:
            self._session_key = None
            return {}
        return self.decode(stored)


class AuthenticationBackend(auth_backends.AuthenticationBackend):
    def get_user(self, user_id: int) -> User | None:
        return _active_user.first(user_id)
