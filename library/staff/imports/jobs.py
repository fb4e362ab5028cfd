"""An import as a job. Whatever quotes the file goes to the vault, never into the job's row."""

import json
from datetime import timedelta
from itertools import islice
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import translation

from library.core.commands import Progress
from library.core.jobs import BULK, job_kind
from library.core.models import Job, User
from library.core.tables.importing import InvalidRows, Report, run_import
from library.core.tables.reading import Options
from library.staff.imports import vault
from library.staff.imports.kinds import KINDS, kind_for
from library.staff.imports.uploads import Upload

IMPORT_FILE = "import_file"
PROBLEMS_SHOWN = 100


@job_kind(IMPORT_FILE, queue=BULK)
def import_file(
    progress: Progress, *, upload: dict[str, Any], options: dict[str, Any], **choices: bool
) -> dict[str, Any]:
    source, chosen = Upload(**upload), Options(**options)
    importer, written = KINDS[source.kind].importer(**choices), not chosen.dry_run
    user = User.objects.get(pk=source.user_id)
    with vault.unsealed(source.name()) as file, translation.override(source.language):
        try:
            report = run_import(importer, file, chosen, user, progress)
        except InvalidRows as refusal:
            report, written = refusal.report, False
        _keep_problems(source, report)
    if written:
        vault.delete(source.name())
    return {
        **report.summary(),
        "written": written,
        "counts": report.totals() if written or chosen.dry_run else {},
        "suffix": report.records.suffix,
    }


def own_jobs(user: User) -> QuerySet[Job]:
    return Job.objects.filter(kind=IMPORT_FILE, arguments__upload__user_id=user.pk)


def own_job(user: User, pk: int) -> tuple[Job, Upload]:
    job = get_object_or_404(own_jobs(user), pk=pk)
    upload = Upload(**job.arguments["upload"])
    kind_for(user, upload.kind)
    return job, upload


def _keep_problems(source: Upload, report: Report) -> None:
    found = {"problems": report.problems(), "remarks": report.remarks()}
    with vault.storing(source.name("problems")) as file:
        shown = {name: list(islice(lines, PROBLEMS_SHOWN)) for name, lines in found.items()}
        file.write(json.dumps(shown).encode())
    with vault.storing(source.name("rejected")) as file:
        report.write_rejected(file)


def problems_of(source: Upload) -> dict[str, list[str]]:
    try:
        with vault.unsealed(source.name("problems")) as file:
            return json.load(file)
    except vault.Gone:
        return {}


@job_kind("delete_old_uploads", every=timedelta(hours=1))
def delete_old_uploads(progress: Progress) -> None:
    """An import that was cut off half way needs its file, however long the outage."""
    jobs = Job.objects.filter(kind=IMPORT_FILE, state__in=[Job.State.QUEUED, Job.State.RUNNING])
    vault.delete_expired(but_for={Upload(**job.arguments["upload"]).name() for job in jobs})
