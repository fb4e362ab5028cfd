"""Setting the library up, watching it, and moving its data in and out."""

import secrets
from dataclasses import asdict

from django.core.files.base import ContentFile

from benchmarks.visits.cast import Cast
from benchmarks.visits.props import new_name, once
from benchmarks.visits.tables import Table, its
from benchmarks.visits.timing import REPORT
from library.core.jobs import run_now
from library.core.models import Job, Library
from library.staff.imports import vault
from library.staff.imports.jobs import IMPORT_FILE
from library.staff.imports.uploads import Upload

ROWS = 200


def books(cast: Cast) -> ContentFile[bytes]:
    """Its last row has no title, and is rejected."""
    rows = [f"{new_name(cast)},{new_name(cast)},{secrets.token_hex(6)}" for _ in range(ROWS)]
    lines = ["title,author,barcode", *rows, ",Nobody,"]
    return ContentFile("\n".join(lines).encode(), "books.csv")


def upload(cast: Cast) -> Upload:
    received = Upload("books", cast.member("cataloguer").pk, secrets.token_hex(12))
    vault.store(received.name(), books(cast))
    return received


@once
def checked(cast: Cast) -> Job:
    arguments = {"upload": asdict(upload(cast)), "options": {"dry_run": True}}
    return run_now(IMPORT_FILE, lambda fraction, step: None, **arguments)


admin = Table("staff", "admin")
admin.get("set_up status")
admin(may_grow=REPORT).get("metrics")
admin.edit("set_up", name=lambda cast: Library.current().name)
Table("analytics", "admin", statuses=(302,)).post(
    "academic_year", month=lambda cast: Library.current().academic_year_starts
)

staff = Table("staff", "cataloguer")
staff(first=checked).get("imports")
staff(statuses=(302,)).post("import_upload", "books", file=books)
staff.get("import_preview", "books", its(upload, "token"))
staff.post("api_import", "books", file=books)
staff.get("import_job import_rejected api_import_job", checked)
for kind in ("books", "readers", "loans"):
    admin.batch(kind).post("export", kind)
