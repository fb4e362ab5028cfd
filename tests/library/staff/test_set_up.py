import time
from decimal import Decimal

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.test import Client

from benchmarks.servers import free_port
from circulation.models import LendingSettings
from circulation.services.payments import charge
from library.core import clock
from library.core.models import AuditEntry, Library
from library.core.models.library import SETTINGS_CACHE_SECONDS
from tests import factories
from tests.library.core.test_encryption import whole_database

PAGE = "/staff/set-up/"
GENERAL = {
    "part": "general",
    "name": "Town",
    "time_zone": "Europe/Zurich",
    "currency": "CHF",
    "language": "en-gb",
}
MAIL = {
    "part": "mail",
    "mail_host": "127.0.0.1",
    "mail_security": "none",
    "mail_user": "postroom",
    "mail_password": "marked secret",
    "mail_from": "desk@example.edu",
}


@pytest.fixture
def admin(client_for):
    return client_for("admin")


def errors(response):
    return {name for form in response.context["parts"].values() for name in form.errors}


class Postbox:
    def __init__(self):
        self.letters = []

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.letters.append((envelope.mail_from, envelope.rcpt_tos))
        return "250 OK"


@pytest.fixture
def mail_server(settings):
    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=given == (b"postroom", b"marked secret"), handled=False)

    settings.EMAIL_BACKEND = "library.core.mail.ChosenServer"
    server = Controller(
        Postbox(), "127.0.0.1", free_port(), authenticator=check, auth_require_tls=False
    )
    server.start()
    yield server
    server.stop()


def test_the_name_zone_and_currency_take_effect(admin, client_for):
    reader = factories.reader()
    charge(reader=reader, amount=Decimal("2.50"), reason="a card", actor=None)
    assert admin.post(PAGE, GENERAL).status_code == 302
    page = client_for(reader).get("/me/charges/").text
    assert "Town" in page and "CHF\xa02.50" in page
    assert str(clock.zone()) == "Europe/Zurich"
    assert AuditEntry.objects.filter(action="library.changed").count() == 1
    assert LendingSettings.current().retention_days is None


def test_another_processs_change_arrives_within_seconds(library, monkeypatch, settings):
    monkeypatch.undo()  # the fixture's longer cache
    Library.forget_cached()
    assert not settings.MAIL_IS_SET_UP
    Library.objects.update(mail_host="smtp.example.edu", mail_from="desk@example.edu")
    later = time.monotonic() + SETTINGS_CACHE_SECONDS + 0.1
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert settings.MAIL_IS_SET_UP and str(settings.DEFAULT_FROM_EMAIL) == "desk@example.edu"


@pytest.mark.parametrize(
    "wrong",
    [
        {"public_url": "library.example.edu"},
        {"public_url": "https://library.example.edu/opac"},
        {"public_url": "https://.example.edu"},
        {"public_url": "https://*"},
        {"time_zone": "Asia/Beijing"},
        {"currency": "Francs"},
        {"name": " "},
    ],
)
def test_a_wrong_value_is_named_and_nothing_is_saved(admin, wrong):
    assert errors(admin.post(PAGE, GENERAL | wrong)) == set(wrong)
    assert Library.current().name == Library.objects.get().name == "Library"


def test_the_public_address_is_served_securely_and_locks_nobody_out(admin, settings):
    settings.ALLOWED_HOSTS = ["testserver"]
    visitor = Client(headers={"Host": "library.example.edu"})
    assert visitor.get("/accounts/login/").status_code == 400

    admin.post(PAGE, GENERAL | {"public_url": "https://Library.example.edu/"})
    assert Library.current().address == "https://library.example.edu"
    page = visitor.get("/accounts/login/")
    assert page.cookies["csrftoken"]["secure"] and "max-age" in page["Strict-Transport-Security"]
    in_clear = visitor.get("/catalogue/", headers={"X-Forwarded-Proto": "http"})
    assert in_clear["Location"] == "https://library.example.edu/catalogue/"

    assert admin.post(PAGE, GENERAL | {"public_url": ""}).status_code == 302
    assert visitor.get("/accounts/login/").status_code == 400


def test_a_test_message_goes_through_the_saved_server_or_says_why_not(admin, mail_server):
    def try_with(**changes):
        assert admin.post(PAGE, MAIL | {"mail_port": mail_server.port} | changes).status_code == 302
        return admin.post(PAGE, {"part": "test", "to": "marked@example.edu"}, follow=True).text

    assert "Save a mail server" in try_with(mail_host="")
    assert "refused the user name" in try_with(mail_password="wrong")
    assert "does not offer" in try_with(mail_security="starttls")
    assert "No mail server answers" in try_with(mail_port=free_port())
    assert "has taken" in try_with()
    page = try_with(mail_password="", mail_from="head@example.edu")
    assert mail_server.handler.letters == [
        ("desk@example.edu", ["marked@example.edu"]),
        ("head@example.edu", ["marked@example.edu"]),
    ]
    assert "marked" not in page + whole_database()

    elsewhere = MAIL | {"mail_port": 25, "mail_host": "other.example.edu", "mail_password": ""}
    assert errors(admin.post(PAGE, elsewhere)) == {"mail_password"}
    assert errors(admin.post(PAGE, elsewhere | {"mail_host": "smtp://x:25"})) == {"mail_host"}


def test_the_environment_wins_and_the_page_says_so(admin, settings):
    settings.PUBLIC_URL, settings.FIXED_MAIL_FROM = (
        "http://fixed.example.edu",
        "Desk <d@example.edu>",
    )
    settings.MAIL_SERVER_IS_FIXED, settings.EMAIL_HOST = True, "fixed-mail.example.edu"
    page = admin.get(PAGE).text
    for variable in ("STACKROOM_URL", "EMAIL_URL", "STACKROOM_MAIL_FROM"):
        assert f"Set by {variable}" in page
    assert "fixed-mail.example.edu" in page

    assert admin.post(PAGE, GENERAL | {"public_url": "http://x.example.edu"}).status_code == 302
    assert admin.post(PAGE, MAIL).status_code == 302
    saved = Library.objects.get()
    assert (saved.name, saved.public_url, saved.mail_host, saved.mail_from) == ("Town", "", "", "")


def test_retention_is_set_or_shortened_only_on_purpose(admin):
    def keep(days, **more):
        admin.post(PAGE, {"part": "retention", "retention_days": days, **more})
        return LendingSettings.current().retention_days

    assert admin.get(PAGE).context["parts"]["retention"]["retention_days"].value() is None
    assert [keep(365), keep(365, understood="on"), keep(30), keep(700), keep("")] == [
        None,
        365,
        365,
        700,
        None,
    ]
