"""API tokens and one-time password codes. Both are shown once and stored only as hashes."""

import re
import secrets
from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from library.core import attempts, audit, clock
from library.core.encryption import keyed_hash
from library.core.errors import Refused
from library.core.models import Actor, ApiToken, Library, PasswordCode, User
from library.core.prepared import prepared
from library.core.text import canonical

CODE_LIFETIME = timedelta(days=7)
# No 0, 1, I, L or O, which people misread. Sixteen of these cannot be guessed.
CODE_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"


@transaction.atomic
def create_token(*, user: User, actor: Actor, label: str = "") -> str:
    if not user.is_active:
        raise Refused.because("account_inactive", _("This account has been deactivated."))
    token = f"sr_{secrets.token_urlsafe(32)}"
    digest = keyed_hash("token", token)
    made = user.api_tokens.create(digest=digest, label=label, ending=token[-4:])
    audit.record(actor, "token.created", user, token=made.pk)
    return token


@transaction.atomic
def revoke_token(*, token: ApiToken, actor: Actor) -> None:
    audit.record(actor, "token.revoked", token.user, token=token.pk)
    token.delete()


@prepared
def _live_token(digest: str) -> QuerySet[ApiToken]:
    tokens = ApiToken.objects.filter(digest=digest, user__is_active=True)
    return tokens.select_related("user").defer("label")


def user_with_token(token: str) -> User | None:
    found = _live_token.first(keyed_hash("token", token))
    if found is None:
        return None
    today = clock.today()
    if today > (found.used_on or clock.local(found.created_at).date()):  # one write a day
        ApiToken.objects.filter(pk=found.pk).update(used_on=today)
    return found.user


def new_code() -> str:
    return "-".join("".join(secrets.choice(CODE_ALPHABET) for _ in range(4)) for _ in range(4))


@transaction.atomic
def issue_password_code(*, user: User, actor: Actor, keep_earlier: bool = False) -> str:
    if not keep_earlier:
        user.password_codes.all().delete()
    [code] = new_password_codes([user.pk])
    audit.record(actor, "password_code.issued", user)
    return code


def new_password_codes(user_ids: Sequence[int]) -> list[str]:
    """One for each user. The caller writes the audit rows."""
    codes, expires_at = [new_code() for _user_id in user_ids], timezone.now() + CODE_LIFETIME
    PasswordCode.objects.bulk_create(
        PasswordCode(user_id=user_id, digest=_digest(code), expires_at=expires_at)
        for user_id, code in zip(user_ids, codes, strict=True)
    )
    return codes


def password_link(code: str) -> str:
    return Library.current().address + reverse("set_password", args=[code])


def codes_matching(code: str) -> QuerySet[PasswordCode]:
    return PasswordCode.objects.filter(digest=_digest(code))


def live_password_code(code: str) -> PasswordCode | None:
    live = codes_matching(code).filter(expires_at__gt=timezone.now(), user__is_active=True)
    return live.select_related("user").first()


def redeem_password_code(*, code: PasswordCode, password: str) -> User:
    user = code.user
    user.set_password(password)  # slow by design, so outside the transaction
    with transaction.atomic():
        was_unused, _rows = PasswordCode.objects.filter(pk=code.pk).delete()
        if not was_unused:
            raise Refused.because("code_used", _("This code has already been used."))
        user.password_codes.all().delete()
        user.save(update_fields=["password"])
        attempts.PASSWORD.forget(user.username)
        audit.record(user, "password.set", user)
    return user


def change_password(*, user: User, password: str) -> None:
    user.set_password(password)  # slow by design, so outside the transaction
    with transaction.atomic():
        user.save(update_fields=["password"])
        user.password_codes.all().delete()  # or whoever holds one could change it back
        audit.record(user, "password.changed", user)


def plain_code(typed: str) -> str:
    return re.sub(r"[^0-9a-z]", "", canonical(typed))


def _digest(code: str) -> str:
    return keyed_hash("password code", plain_code(code))
