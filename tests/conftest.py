import os
from contextlib import ExitStack

import pytest
from django.core.cache import cache
from django.db import connection
from django.test import Client
from hypothesis import settings as hypothesis_settings

from library.core.credentials import create_token
from library.core.models import Library
from library.setup import create_library
from tests import factories
from tests.installation import Installation

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_collection_modifyitems(config, items):
    has_services = os.environ.get("TEST_DATABASE_URL") and os.environ.get("TEST_REDIS_URL")

    def applies(item):
        if item.get_closest_marker("services") and not has_services:
            return False
        return all(connection.vendor in mark.args for mark in item.iter_markers("only_on"))

    config.hook.pytest_deselected(items=[item for item in items if not applies(item)])
    items[:] = filter(applies, items)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI provides every service, so there a skipped test is a failed one."""
    report = yield
    if report.skipped and os.environ.get("REQUIRE_SERVICES"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture
def installation(tmp_path):
    """An empty folder (and database) for the real `stackroom` command to run on."""
    with Installation(tmp_path) as made:
        yield made


@pytest.fixture(scope="session")
def init(tmp_path_factory):
    """`init(installation)`: a copy of what the command made once, since migrating takes seconds."""
    originals = {}

    def fill(installation):
        on_sqlite = installation.is_on_sqlite
        if on_sqlite not in originals:
            made = kept.enter_context(Installation(tmp_path_factory.mktemp("original"), on_sqlite))
            made.run("init")
            originals[on_sqlite] = made
        installation.copy_library_of(originals[on_sqlite])

    with ExitStack() as kept:
        yield fill


@pytest.fixture
def library(db, settings, tmp_path, monkeypatch):
    """A library as `init` leaves it, in New York."""
    settings.MEDIA_ROOT = tmp_path / "files"
    # Or the number of queries that a page makes would depend on the machine's speed.
    monkeypatch.setattr("library.core.models.library.SETTINGS_CACHE_SECONDS", 3600)
    cache.clear()
    yield create_library("America/New_York")
    Library.forget_cached()


@pytest.fixture
def client_for(library):
    """`client_for("desk")` or `client_for(reader)`: a signed-in browser session."""

    def sign_in(who):
        client = Client()
        client.force_login(factories.user_for(who))
        return client

    return sign_in


@pytest.fixture
def api_for(library):
    """`api_for("desk")` or `api_for(reader)`: a client that sends their token."""

    def with_token(who):
        token = create_token(user=factories.user_for(who), actor=None)
        return Client(headers={"Authorization": f"Bearer {token}"})

    return with_token
