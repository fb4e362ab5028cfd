import pytest
from django.core.files.storage import default_storage

from analytics.columns.packing import pack_stale_pages
from circulation.models import Hold, LedgerEntry, LendingSettings, Loan
from circulation.services.history import set_keeps_history
from library.core.models import AuditEntry, Job
from library.privacy.erasure import erase_reader
from recommender import storage
from recommender.models import Generation, ReaderList
from tests import factories
from tests.circulation import town
from tests.library.privacy.links import linked_rows, reader_with_everything
from tests.library.privacy.test_download_and_erasure import packed_readers

# The record, the sign-in and what the reader chose to keep.
NOT_HISTORY = {
    *("Reader", "NameBucket", "StoppedCard", "FormerTerms", "User", "ApiToken", "PasswordCode"),
    *("PurchaseRequest", "Opinion", "Preferences", "Pin", "Clearance"),
}


def keep_no_history(reader):
    set_keeps_history(reader=reader, keeps=False, actor=None)


def set_a_period(reader):
    LendingSettings(pk=1, retention_days=30).save()


@pytest.mark.parametrize("choose", [set_a_period, keep_no_history])
def test_old_history_goes_from_every_table(usual, at, choose):
    reader = reader_with_everything(at)
    choose(reader)
    for night in ("2027-04-01", "2027-05-10"):  # the first ends the hold
        at(f"{night} 00:10")
        pack_stale_pages()
        town.run("close_the_day")

    left = {
        model.__name__: list(model.objects.filter(pk__in=rows))
        for model, rows in linked_rows(reader.pk, reader.user_id).items()
        if rows and model.__name__ not in NOT_HISTORY
    }
    assert not any(row.title_id for row in left.pop("Feedback", []))
    assert {entry.action for entry in left.pop("AuditEntry")} == {
        "token.created",
        "purchase.requested",
    }
    assert left == {}
    assert (Loan.objects.count(), Hold.objects.count()) == (1, 1)
    assert not any(entry.note for entry in LedgerEntry.objects.all())
    assert reader.pk not in packed_readers()


def test_recent_history_stays(usual, at):
    reader = reader_with_everything(at)
    set_a_period(reader)
    before = linked_rows(reader.pk, reader.user_id)
    at("2027-03-10 00:10")
    town.run("close_the_day")
    after = linked_rows(reader.pk, reader.user_id)
    thinned = [model.__name__ for model in before if not before[model] <= after[model]]
    assert thinned == ["AuditEntry", "Feedback"]  # of what happened in February
    assert AuditEntry.objects.filter(reader_id=reader.pk, action="loan.opened").exists()


def test_model_files_and_reasons_lose_what_is_unlinked(at):
    common = [factories.title() for _ in range(3)]
    readers, rare = [factories.reader() for _ in range(4)], [factories.title() for _ in range(4)]
    for reader, title, day in zip(readers, rare, ["2025-01-06", *["2026-12-21"] * 3], strict=True):
        factories.past_loan(reader, title, town.local(day))
        for title in common:
            factories.past_loan(reader, title, town.local("2026-12-22"))

    def known_to_the_model():
        (generation,) = Generation.objects.all()
        bundle = storage.load_bundle(generation)
        had = set(bundle.title_ids[bundle.evidence.peers.indices].tolist())
        cited = {entry[2] for row in ReaderList.objects.all() for entry in row.entries}
        return [title.pk in had | cited for title in rare]

    town.run("train")
    assert known_to_the_model() == [True] * 4
    set_a_period(readers[0])
    town.run("close_the_day")
    keep_no_history(readers[1])
    assert Job.objects.filter(kind="train", state="queued").exists()
    erase_reader(reader=readers[2], actor=None)
    town.run_queued("train")
    assert known_to_the_model() == [False, False, False, True]
    assert len(default_storage.listdir("models")[0]) == 1
