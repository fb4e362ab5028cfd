"""Training cut into shares, with the other workers played by this process."""

import os
import weakref
from collections import Counter
from datetime import timedelta

import numpy as np
import pytest
from django.core.files.base import File
from django.core.files.storage import storages
from django.core.management import call_command
from django.db.models import F

from library.core.errors import LibraryError
from library.core.models import Job
from recommender import storage, training
from recommender.engine import text
from recommender.engine.progress import unreported
from recommender.engine.settings import FusionSettings, Settings
from recommender.models import Generation, ReaderList, Share, SharedWork
from recommender.sharing import claims, coordinating, encoding, helping, ranking
from recommender.snapshot import read_titles
from tests import factories


def stored_lists():
    rows = ReaderList.objects.order_by("reader").values_list("entries", "picks", "group", "vector")
    return [(*row, bytes(vector)) for *row, vector in rows]


@pytest.fixture
def shared(two_tastes, settings, monkeypatch):
    """`shared(act)` trains in three shares, and calls `act(work)` as the work is offered."""
    quick = Settings(most_epochs=1, fusion=FusionSettings(slices=2))
    monkeypatch.setattr(training, "Settings", lambda **_: quick)
    monkeypatch.setattr(ranking, "READERS_PER_SHARE", 4)
    settings.REDIS_URL = "never reached"

    def train(act):
        def invite(work_id, is_wanted):
            act(SharedWork.objects.get(pk=work_id))
            return inviting(work_id, False)

        monkeypatch.setattr(coordinating, "_inviting", invite)
        call_command("train")

    inviting = coordinating._inviting
    return train


def test_a_helper_loads_once_and_ranks_from_the_snapshots_catalogue(
    shared, two_tastes, monkeypatch, settings
):
    loads, load = [], storage.load_bundle

    def watched_load(generation):
        loads.append(weakref.ref(bundle := load(generation)))
        return bundle

    monkeypatch.setattr(storage, "load_bundle", watched_load)

    def help_after_an_edit(work):
        late = factories.title("Law 7")
        helping.help_with(str(work.pk))
        assert [bundle() for bundle in loads] == [None]  # loaded once, and let go
        assert set(work.shares.values_list("state", flat=True)) == {"done"}
        assert late.pk not in {entry[0] for row in stored_lists() for entry in row[0]}

    shared(help_after_an_edit)
    assert len(stored_lists()) == 12
    assert not Share.objects.exists() and list(Job.objects.values_list("kind")) == [("train",)]
    assert not [path for path in (settings.MEDIA_ROOT / "training").rglob("*") if path.is_file()]


def test_lists_do_not_depend_on_how_readers_are_cut(shared, monkeypatch):
    for college in ("Law", "Law", "Medicine"):
        factories.reader(college=college)
    outcomes = []

    def rank_in_several_ways(work):
        do, ids = ranking.prepare(work), [pk for share in work.shares.all() for pk in share.ids]
        for cut in ([ids], [[pk] for pk in ids], [ids[::2], ids[1::2]]):
            work.shares.all().delete()
            ReaderList.objects.all().delete()
            Share.objects.bulk_create(Share(work=work, ids=part) for part in cut)
            coordinating.take_shares(work, do, lambda: None)
            outcomes.append(stored_lists())
        Share.objects.bulk_create(Share(work=work, ids=ids) for _ in range(2))  # and twice over

    shared(rank_in_several_ways)
    assert len(outcomes[0]) == 15 and outcomes == [stored_lists()] * 3


def test_a_silent_workers_share_is_taken_back_and_it_can_then_write_nothing(shared):
    held = []

    def fall_silent(work):
        held.extend([ranking.prepare(work), claims.claim_next(work, lambda: None)])
        work.shares.update(heard_at=F("heard_at") - timedelta(minutes=1))

    shared(fall_silent)
    assert len(stored_lists()) == 12

    ReaderList.objects.all().delete()
    do, claim = held
    with pytest.raises(claims.TakenBack):
        do(claim)
    assert not ReaderList.objects.exists()


def test_a_share_has_one_holder_at_a_time(library):
    work = SharedWork.objects.create(kind="encoding", arguments={})
    Share.objects.create(work=work, ids=[1])
    first = claims.claim_next(work, lambda: None)
    claims.take_back_abandoned(work)
    assert claims.claim_next(work, lambda: None) is None

    first.give_back()
    second = claims.claim_next(work, lambda: None)
    with pytest.raises(claims.TakenBack):
        first.finish()
    second.finish()


def test_a_run_whose_shares_were_taken_over_publishes_nothing(shared):
    with pytest.raises(LibraryError, match="took over"):
        shared(lambda work: work.delete())
    assert not Generation.objects.exists()


def test_a_worker_without_the_shared_folder_says_so_once_and_takes_nothing(
    shared, settings, tmp_path, caplog
):
    def help_from_elsewhere(work):
        usual, settings.MEDIA_ROOT = settings.MEDIA_ROOT, tmp_path / "elsewhere"
        helping.help_with(str(work.pk))
        helping.help_with(str(work.pk))
        settings.MEDIA_ROOT = usual
        assert not work.shares.filter(claims__gt=0).exists()

    shared(help_from_elsewhere)
    assert caplog.text.count("STACKROOM_SHARED_DIR") == 1 and len(stored_lists()) == 12


def test_encoding_goes_on_from_where_a_run_was_cut_short(library, settings, monkeypatch):
    encoded = Counter()

    class Model:
        def encode(self, texts, **options):
            encoded.update(texts)
            if encoded.total() == 6:
                raise KeyboardInterrupt
            return np.eye(10)[[len(each) for each in texts]]

    monkeypatch.setattr(text, "_load", lambda *_: Model())
    monkeypatch.setattr(encoding, "TITLES_PER_SHARE", 2)
    settings.TEXT_MODEL = "any"
    for length in range(9, 0, -1):
        factories.title("a" * length)
    with pytest.raises(KeyboardInterrupt):
        encoding.title_vectors(read_titles(), Settings(), unreported)
    half_written = settings.MEDIA_ROOT / "models" / ".title-vectors.safetensors.part"
    half_written.parent.mkdir()
    half_written.touch()
    os.utime(half_written, (0, 0))

    for _ in range(2):
        vectors, _workers = encoding.title_vectors(read_titles(), Settings(), unreported)
        assert vectors.argmax(axis=1).tolist() == list(range(9, 0, -1))
    assert sorted(len(each) for each, times in encoded.items() if times > 1) == [5, 6]
    files = [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
    assert files == [settings.MEDIA_ROOT / storage.TEXT_CACHE]


def test_a_file_keeps_its_old_content_until_the_new_is_whole(library):
    class FillsTheDisk(File):
        def chunks(self):
            yield b"half of the new"
            assert storage.read_file(storage.TEXT_CACHE) == b"old"
            raise OSError(28, "No space left on device")

    storage.write_file(storage.TEXT_CACHE, b"old")
    with pytest.raises(LibraryError, match="No space"):
        storages["models"].save(storage.TEXT_CACHE, FillsTheDisk(None))
    assert storage.read_file(storage.TEXT_CACHE) == b"old"
    storage.write_file(storage.TEXT_CACHE, b"new")
    assert storage.read_file(storage.TEXT_CACHE) == b"new"
