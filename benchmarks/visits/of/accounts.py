"""Signing in, passwords, tokens, and the staff's accounts. A password is slow by design."""

from django.contrib.auth.hashers import make_password

from benchmarks.visits.callers import Caller
from benchmarks.visits.cast import Cast
from benchmarks.visits.props import new_name, once, reader
from benchmarks.visits.tables import VISITOR, Table, its
from library.core import two_step
from library.core.credentials import create_token, issue_password_code
from library.core.models import ApiToken, User
from library.core.roles import Role
from library.core.staff import appoint_staff
from readers.services import account_of

PASSWORD, NEW_PASSWORD = "a shelf of green books", "a stack of blue books"
hashed = once(lambda cast: make_password(PASSWORD))


def newcomer(cast: Cast) -> Caller:
    return Caller(cast.address)


def colleague(cast: Cast) -> User:
    return appoint_staff(name=new_name(cast), role=Role.DESK, actor=None)


def _give_password(cast: Cast, user: User) -> User:
    user.password = hashed(cast)
    user.save(update_fields=["password"])
    return user


def activated(cast: Cast) -> User:
    return _give_password(cast, account_of(cast.the(reader)))


def with_password(cast: Cast) -> Caller:
    return newcomer(cast).signed_in(activated(cast))


def code(cast: Cast) -> str:
    return issue_password_code(user=account_of(cast.the(reader)), actor=None)


def token(cast: Cast) -> ApiToken:
    user = account_of(cast.the(reader))
    create_token(user=user, actor=None)
    return user.api_tokens.latest("pk")


def recovery_code(cast: Cast) -> str:
    offered = two_step.offer_authenticator(cast.the(colleague))
    return two_step.confirm_authenticator(authenticator=offered)[0]


def asked_for_a_code(cast: Cast) -> Caller:
    cast.the(recovery_code)
    caller, name = newcomer(cast), _give_password(cast, cast.the(colleague)).name
    caller.post("account_login", login=name, password=PASSWORD).expecting(302).send()
    return caller


visitor = Table("", VISITOR)
visitor.get("account_login account_inactive activate healthz")
visitor(statuses=(302,)).get("account_set_password code_by_mail")  # there is no mail server
visitor(statuses=(302,)).post("activate", code=code)
visitor.get("set_password", code)
visitor(repeats=2).get("schema")

slow = Table("", newcomer, repeats=1, statuses=(302,))
slow(first=activated).post("account_login", login=its(reader, "card_number"), password=PASSWORD)
slow.change("set_password", code, new_password1=PASSWORD, new_password2=PASSWORD)
slow(who=with_password).change(
    "account_change_password", oldpassword=PASSWORD, password1=NEW_PASSWORD, password2=NEW_PASSWORD
)
slow(who=asked_for_a_code).change("second_step", code=recovery_code)
Table("", once(asked_for_a_code)).get("second_step")
Table("", with_password).get("account_change_password")

mine = Table("", reader)
mine.get("account_logout tokens time_left")
mine(statuses=(302,)).post("account_logout")
mine(statuses=(302,)).post("language", language="en-gb", next="/")
mine.change("tokens", label="A script")
mine.change("revoke_token", token)
Table("", "desk").get("two_step")

admin = Table("staff", "admin")
admin.get("members add_member")
admin.get("member", colleague)
admin.change("add_member", name=new_name, role="desk")
admin.change("member_link member_active", colleague)
admin(first=recovery_code).change("member_two_step", colleague)
