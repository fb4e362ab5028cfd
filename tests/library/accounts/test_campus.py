from base64 import b64decode, b64encode
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
import time_machine
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from benchmarks.servers import free_port
from library.accounts.campus.provider import provider_from
from library.core.models import User
from readers.models import Reader
from readers.services import set_reader_active
from tests import factories
from tests.library.accounts import providers
from tests.library.accounts.traces import everything_stored

every_protocol = pytest.mark.parametrize("campus", ["oidc", "cas", "saml"], indirect=True)
saml_only = pytest.mark.parametrize("campus", ["saml"], indirect=True)


@pytest.fixture(scope="module")
def campuses(tmp_path_factory):
    folder = tmp_path_factory.mktemp("campus")
    with (
        providers.oidc(folder) as oidc,
        providers.cas(folder) as cas,
        providers.saml(folder) as saml,
    ):
        yield {"oidc": oidc, "cas": cas, "saml": saml}


@pytest.fixture
def campus(request, campuses, library, settings):
    chosen = campuses[request.param]
    chosen.faults.clear()
    settings.PUBLIC_URL = "https://library.example.edu"
    settings.CAMPUS_PROVIDER = provider_from(chosen.environment)
    return chosen


@pytest.fixture
def reader(library):
    return factories.reader(campus_id="MARKED2041")


def begin(browser, **query):
    return browser.get(reverse("campus_sign_in"), query).url


def come_back(browser, address, form):
    if form:  # a POST from another site carries none of the library's cookies
        posted = Client(enforce_csrf_checks=True).post(address, form)
        assert "sessionid" not in posted.cookies
        if posted.status_code != 302:
            return posted
        address = posted.url
    return browser.get(address)


def sign_in(campus, campus_id, **query):
    browser = Client()
    return come_back(browser, *campus.answer(begin(browser, **query), campus_id)), browser


def who(browser):
    user_id = browser.session.get("_auth_user_id")
    return user_id and Reader.objects.get(user=user_id)


@every_protocol
def test_a_reader_signs_in_without_activation_and_leaves_no_claim_behind(campus, reader, caplog):
    factories.reader(campus_id="someone else")
    assert "campus account" in Client().get(reverse("account_login")).text
    answer, browser = sign_in(campus, "marked2041", next=reverse("history"))

    assert who(browser) == reader and answer.url == reverse("history")
    assert browser.get(answer.url).status_code == 200
    assert not User.objects.get().has_usable_password()
    assert "marked" not in everything_stored() + caplog.text.lower()

    answer, browser = sign_in(campus, "marked2041", next="https://elsewhere.example/")
    assert who(browser) == reader and answer.url == "/"


@every_protocol
def test_strangers_and_deactivated_readers_are_refused_and_get_no_account(campus, reader):
    answer, browser = sign_in(campus, reader.card_number)
    assert "No library card has your campus id" in answer.text and not who(browser)

    set_reader_active(reader=reader, active=False, actor=None)
    answer, browser = sign_in(campus, "MARKED2041")
    assert answer.url == reverse("account_inactive") and not who(browser)
    assert not User.objects.exists() and Reader.objects.count() == 1


@every_protocol
def test_an_answer_works_once_in_time_and_only_in_the_browser_that_asked(campus, reader):
    asker, other = Client(), Client()
    answer = campus.answer(begin(asker), "MARKED2041")
    begin(other)
    assert come_back(other, *answer).status_code == 403 and not who(other)

    answer = campus.answer(begin(asker), "MARKED2041")
    come_back(asker, *answer)
    assert who(asker) == reader
    asker.post(reverse("account_logout"))
    assert come_back(asker, *answer).status_code == 403 and not who(asker)

    page = begin(asker)
    with time_machine.travel(timezone.now() + timedelta(minutes=16)):
        assert come_back(asker, *campus.answer(page, "MARKED2041")).status_code == 403


@every_protocol
def test_a_made_up_ticket_code_or_seal_signs_nobody_in(campus, reader):
    browser = Client()
    begin(browser)
    state = browser.session["campus_sign_in"]["state"]
    made_up = {"state": state, "ticket": "ST-1", "code": "1", "sealed": "1:AAAA"}
    answer = browser.get(reverse("campus_return"), made_up)
    assert "did not confirm" in answer.text and not who(browser)


@every_protocol
def test_after_signing_out_the_campus_is_told_to_ask_for_a_password(campus, reader):
    def asks_again(page):
        query = parse_qs(urlsplit(page).query)
        if "SAMLRequest" in query:
            return providers.saml_request(query["SAMLRequest"][0]).get("ForceAuthn") == "true"
        return query.get("renew") == ["true"] or query.get("prompt") == ["login"]

    _answer, browser = sign_in(campus, "MARKED2041")
    browser.post(reverse("account_logout"))
    assert asks_again(begin(browser)) and not asks_again(begin(Client()))


@every_protocol
def test_the_id_is_the_chosen_attribute_or_the_subject(campus, reader, settings, caplog):
    def signs_in(campus_id, **chosen):
        chosen = {f"STACKROOM_SSO_{name.upper()}": text for name, text in chosen.items()}
        settings.CAMPUS_PROVIDER = provider_from(campus.environment | chosen)
        return who(sign_in(campus, campus_id)[1])

    scoped = {"attribute": "studentNumber", "domain": "example.edu"}
    assert signs_in("MARKED2041@Example.edu", **scoped) == reader
    assert not signs_in("MARKED2041@other.example", **scoped)
    assert not signs_in("MARKED2041", attribute="uid")
    assert "no single value for uid" in caplog.text and "studentNumber" in caplog.text

    subject = factories.reader(campus_id="subject-1")
    assert signs_in("subject-1", attribute="") == subject


@pytest.mark.parametrize("campus", ["cas"], indirect=True)
def test_of_two_cards_with_one_campus_id_only_a_sole_active_one_is_taken(campus, reader):
    newer = factories.reader(campus_id="MARKED2041")
    assert "More than one" in sign_in(campus, "MARKED2041")[0].text
    set_reader_active(reader=reader, active=False, actor=None)
    assert who(sign_in(campus, "MARKED2041")[1]) == newer


@pytest.mark.parametrize("campus", ["cas"], indirect=True)
def test_cas_2_works_and_a_wrong_address_is_named(campus, reader, settings, caplog):
    settings.CAMPUS_PROVIDER = provider_from(campus.environment | {"STACKROOM_CAS_VERSION": "2"})
    assert who(sign_in(campus, "MARKED2041")[1]) == reader

    browser = Client()
    answer = campus.answer(begin(browser), "MARKED2041")
    wrong = campus.environment["STACKROOM_CAS_URL"] + "/nothing"
    settings.CAMPUS_PROVIDER = provider_from({"STACKROOM_CAS_URL": wrong})
    assert come_back(browser, *answer).status_code == 403 and "is not CAS" in caplog.text


def test_a_provider_that_is_down_gives_a_page_that_says_so(campuses, library, settings):
    closed = {"STACKROOM_OIDC_ISSUER": f"http://127.0.0.1:{free_port()}"}
    settings.CAMPUS_PROVIDER = provider_from(campuses["oidc"].environment | closed)
    answer = Client().get(reverse("campus_sign_in"))
    assert answer.status_code == 502 and "not answering" in answer.text


@saml_only
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"signer": None}, "NO_SIGNATURE_FOUND"),
        ({"signer": "library"}, "INVALID_SIGNATURE"),
        ({"audience": "https://other.example/"}, "WRONG_AUDIENCE"),
        ({"minutes": -30}, "ASSERTION_EXPIRED"),
        ({"encrypt_for": "library"}, "private key"),
    ],
)
def test_a_faulty_saml_answer_is_refused_and_its_fault_logged(campus, reader, caplog, fault, cause):
    campus.faults.update(fault)
    answer, browser = sign_in(campus, "MARKED2041")
    assert answer.status_code == 403 and not who(browser) and cause in caplog.text


@saml_only
def test_a_saml_answer_that_was_changed_or_is_none_is_refused(campus, reader):
    browser = Client()
    address, form = campus.answer(begin(browser), "MARKED9999")
    changed = b64encode(b64decode(form["SAMLResponse"]).replace(b"9999", b"2041")).decode()
    for text in (changed, "", "é", "AAAA", b64encode(b"<a/>").decode()):
        assert come_back(browser, address, {"SAMLResponse": text}).status_code == 403


@saml_only
def test_a_saml_answer_that_nobody_asked_for_starts_a_sign_in(campus, reader):
    campus.faults["solicited"] = False
    answer, browser = sign_in(campus, "MARKED2041")
    assert "SAMLRequest=" in answer.url and not who(browser)


@saml_only
def test_a_saml_key_signs_requests_and_opens_answers(campus, reader, settings, tmp_path):
    files = {"STACKROOM_SAML_KEY": tmp_path / "k", "STACKROOM_SAML_CERTIFICATE": tmp_path / "c"}
    for path, content in zip(files.values(), providers.key_pair("library"), strict=True):
        path.write_bytes(content)
    paths = {name: str(path) for name, path in files.items()}
    settings.CAMPUS_PROVIDER = provider_from(campus.environment | paths)
    campus.faults["encrypt_for"] = "library"

    assert "Signature=" in begin(Client()) and who(sign_in(campus, "MARKED2041")[1]) == reader
    metadata = Client().get(reverse("saml_metadata")).text
    assert 'Location="https://library.example.edu/accounts/campus/saml/"' in metadata
    assert 'use="encryption"' in metadata and "validUntil" not in metadata


@pytest.mark.parametrize(
    ("environment", "cause"),
    [
        ({"CAS_URL": "http://sso.example.edu"}, "must look like https"),
        ({"CAS_URL": "https://a.example", "OIDC_ISSUER": "https://a.example"}, "only one"),
        ({"CAS_URL": "https://a.example", "CAS_VERSION": "1"}, "2 or 3"),
        ({"OIDC_ISSUER": "https://a.example"}, "CLIENT_ID"),
        ({"SAML_METADATA": "https://a.example/metadata"}, "path of a file"),
    ],
)
def test_a_wrong_set_up_names_its_variable(environment, cause):
    with pytest.raises(ValueError, match=cause):
        provider_from({f"STACKROOM_{name}": text for name, text in environment.items()})
