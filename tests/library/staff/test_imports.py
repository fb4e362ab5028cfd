from datetime import timedelta

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from catalog.models import Copy, Title
from circulation.models import Loan
from library.core.jobs import run_now
from library.core.jobs.running import claim, run
from library.core.models import AuditEntry, Job
from library.core.staff import appoint_staff
from readers.models import Reader
from tests import factories
from tests.catalog.marc.records import EMMA, iso

READERS = "Nr;Name;email\nSECRET1;Ada Byron;ada@example.org\nSECRET2;Bob Hidden;not-mail\n"


@pytest.fixture
def admin(client_for):
    return client_for("admin")


def upload(client, kind, content):
    data = content.encode() if isinstance(content, str) else content
    file = SimpleUploadedFile("Ada Byron.csv", data)
    return client.post(reverse("staff:import_upload", args=[kind]), {"file": file})["Location"]


def finish(client, response):
    run(claim(Job.objects.latest("pk").pk))
    return client.get(response["Location"])


def on_disk(settings):
    return {path: path.read_bytes() for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()}


def test_a_file_is_previewed_corrected_checked_and_imported_with_nothing_in_clear(admin, settings):
    preview = upload(admin, "readers", READERS)
    assert "No column was found for card_number" in admin.get(preview).text
    choices = {"shown_in": "", "column-card_number": 0, "column-name": 1, "column-email": 2}
    assert "Ada Byron" in admin.post(preview, choices).text

    started = admin.post(preview, choices | {"action": "check"})
    assert "<progress" in admin.get(started["Location"]).text
    assert "Line 3, column email" in finish(admin, started).text
    assert not Reader.objects.exists()
    kept = repr([on_disk(settings), list(Job.objects.values()), list(AuditEntry.objects.values())])
    assert not any(secret in kept for secret in ("SECRET", "Byron", "Hidden", "ada@"))

    assert "What was imported" in finish(admin, admin.post(started["Location"])).text
    assert Reader.objects.get().name == "Ada Byron"
    download = admin.get(reverse("staff:import_rejected", args=[Job.objects.latest("pk").pk]))
    assert b"SECRET2,Bob Hidden,not-mail" in download.getvalue()
    assert not any(path.suffix == ".file" for path in on_disk(settings))


def test_importing_at_once_still_writes_nothing_if_a_row_is_invalid(admin):
    preview = upload(admin, "books", "title,year\nEmma,1815\nKim,soon\n")
    page = finish(admin, admin.post(preview, {"action": "import"}))
    assert ("Import the valid rows" in page.text, Title.objects.count()) == (True, 0)


def test_marc_takes_an_unusual_tag(admin):
    preview = upload(admin, "books", iso([*EMMA, "906  $bX1"]))
    assert "Emma : a novel" in admin.get(preview).text
    finish(
        admin, admin.post(preview, {"shown_in": "", "column-barcode": "906b", "action": "import"})
    )
    assert Copy.objects.get().barcode == "X1"


@pytest.mark.parametrize(("loans_are", "state"), [("history", "past"), ("open", "open")])
def test_loans_are_history_or_still_out(admin, loans_are, state):
    row = f"{factories.reader().card_number},{factories.copy().barcode},01/02/2024"
    preview = upload(admin, "loans", f"card,barcode,loan date\n{row}\n")
    choices = {"loans_are": loans_are, "date_order": "dmy", "action": "import"}
    finish(admin, admin.post(preview, choices))
    assert Loan.objects.values_list("state", "local_date__month").get() == (state, 2)


def test_nobody_reaches_anothers_upload_or_a_kind_above_their_role(admin, client_for):
    preview = upload(admin, "readers", "card_number\nSECRET1\n")
    job = admin.post(preview, {"action": "check"})["Location"]
    other = client_for(appoint_staff(name="other", role="admin", actor=None))
    assert "no longer kept" in other.get(preview, follow=True).text
    assert (other.get(job).status_code, other.get(f"{job}rejected/").status_code) == (404, 404)
    for name in ("staff:import_upload", "staff:export"):
        assert client_for("cataloguer").post(reverse(name, args=["readers"])).status_code == 403


def test_an_upload_needs_its_csrf_token_and_a_modest_size(admin, monkeypatch, settings):
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(factories.user_for("admin"))
    assert strict.post(reverse("staff:import_upload", args=["books"])).status_code == 403
    monkeypatch.setattr("library.staff.imports.uploads.MAX_UPLOAD_BYTES", 1000)
    assert "An upload may have" in admin.get(upload(admin, "books", "title\n" * 500)).text
    assert on_disk(settings) == {}


def test_uploads_go_when_discarded_or_after_a_day(admin, settings):
    admin.post(upload(admin, "readers", READERS), {"action": "discard"})
    upload(admin, "readers", READERS)
    run_now("delete_old_uploads", lambda *_: None)
    assert len(on_disk(settings)) == 1
    with time_machine.travel(timezone.now() + timedelta(days=1)):
        run_now("delete_old_uploads", lambda *_: None)
    assert on_disk(settings) == {}


def test_an_import_that_waits_for_days_keeps_its_file(admin, settings):
    choices = {"shown_in": "", "column-card_number": 0, "action": "import"}
    admin.post(upload(admin, "readers", READERS), choices)
    with time_machine.travel(timezone.now() + timedelta(days=3)):
        run_now("delete_old_uploads", lambda *_: None)
        run(claim(Job.objects.get(kind="import_file").pk))
    assert Reader.objects.count() == 2


def test_an_export_is_downloaded_and_audited(admin):
    factories.reader(card_number="A1")
    assert b"\nA1," in admin.post(reverse("staff:export", args=["readers"])).getvalue()
    assert AuditEntry.objects.get(action="readers.exported").actor.role == "admin"
