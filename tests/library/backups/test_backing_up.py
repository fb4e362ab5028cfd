import errno
import io
import json
import os
import shutil
import signal
import unicodedata
from datetime import timedelta

import pytest
import time_machine
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.utils import timezone

from catalog.models import Title
from library.backups import archive, making, nightly, safety_copies, sealing
from library.backups.restoring import verify_backup
from library.core.errors import LibraryError
from library.core.jobs import run_now
from library.core.models import Job, Library
from library.staff.imports import vault
from tests import factories
from tests.circulation import town

PASSPHRASE = "seven quiet cafés"


@pytest.fixture(autouse=True)
def committed_library(transactional_db, library, settings, tmp_path, monkeypatch):
    """A backup reads through a connection of its own."""
    monkeypatch.setattr(sealing, "SCRYPT_COST", 2)
    monkeypatch.setattr(making, "PAUSE_SECONDS", 0)
    settings.DATA_DIR, settings.BACKUP_DIR = tmp_path, tmp_path / "backups"


def quietly(*_):
    pass


def back_up(path, progress=quietly):
    making.make_backup(path=path, passphrase=PASSPHRASE, progress=progress, actor=None)
    return path


def members(path):
    found = archive.members(path, PASSPHRASE, quietly)
    return {f"{top}/{rest}".rstrip("/"): content.read() for top, rest, content in found}


def test_the_desk_lends_during_a_backup_which_holds_one_moment(tmp_path):
    town.lend()
    default_storage.save("models/1/weights", ContentFile(b"first"))
    vault.store("readers.csv", io.BytesIO(b"an upload"))
    lent = []

    def meanwhile(fraction, step):
        if step == "Copying the model files" and default_storage.exists("models/1/weights"):
            default_storage.save("models/2/weights", ContentFile(b"second"))
            default_storage.delete("models/1/weights")
        if step == "Copying the records" and len(lent) < 3:
            lent.append(town.lend())

    held = members(back_up(tmp_path / "b", meanwhile))
    assert len(lent) == 3
    for table in ("circulation_loan", "catalog_copy", "readers_reader"):
        assert len(json.loads(held[f"tables/{table}/000000.json"])) == 1
    assert [name for name in held if name.startswith("files/")] == ["files/models/2/weights"]
    assert not nightly.is_overdue(Library.current().backed_up_at)


def test_a_large_table_is_split_into_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(making, "PART_CHARACTERS", 1000)
    Title.objects.bulk_create(Title(title="T", record_id=str(n)) for n in range(450))
    held = members(back_up(tmp_path / "b"))
    parts = [json.loads(held[name]) for name in held if name.startswith("tables/catalog_title/")]
    assert [len(part) for part in parts] == [200, 200, 50]


def test_any_damage_is_found(tmp_path):
    default_storage.save("models/noise", ContentFile(os.urandom(100_000)))
    path = back_up(tmp_path / "b")
    whole = path.read_bytes()
    assert verify_backup(path, unicodedata.normalize("NFD", PASSPHRASE), quietly).tables

    start, chunk = whole.index(b"\n") + 1 + 16 + 56, 16 * 1024 + 16
    edges = range(start, len(whole), chunk)
    places = [0, 5, 17, 25, 60, *edges, len(whole) - 17, len(whole) - 1]
    cut = [whole[:place] for place in places]
    flipped = [whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :] for place in places]
    one_chunk_lost = whole[: edges[1]] + whole[edges[2] :]
    for damaged in [*cut, *flipped, one_chunk_lost, whole + b"\0"]:
        path.write_bytes(damaged)
        with pytest.raises(LibraryError, match="damaged"):
            verify_backup(path, PASSPHRASE, quietly)

    path.write_bytes(whole.replace(b"BACKUP 1", b"BACKUP 2"))
    with pytest.raises(LibraryError, match="newer Stackroom"):
        verify_backup(path, PASSPHRASE, quietly)


def test_a_member_cannot_name_a_place_outside_the_library(tmp_path):
    with (tmp_path / "b").open("wb") as file, archive.writing(file, PASSPHRASE) as writer:
        writer.add_text("files/../keys.json", "")
    with pytest.raises(sealing.Damaged):
        members(tmp_path / "b")


def test_a_full_disk_or_a_stop_leaves_the_older_backup_and_nothing_else(settings, monkeypatch):
    settings.BACKUP_DIR.mkdir()
    path = back_up(settings.BACKUP_DIR / "b")
    older, noted = path.read_bytes(), Library.current().backed_up_at

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    for failing in ((os, "fsync"), (sealing._Sealing, "write")):
        with monkeypatch.context() as patch, pytest.raises(LibraryError, match="No space left"):
            patch.setattr(*failing, full)
            back_up(path)
    settings.BACKUP_PASSPHRASE = PASSPHRASE
    monkeypatch.setattr(making, "_add_tables", lambda *_: signal.raise_signal(signal.SIGTERM))
    with pytest.raises(KeyboardInterrupt):
        call_command("backup", path)
    assert list(settings.BACKUP_DIR.iterdir()) == [path] and path.read_bytes() == older
    assert Library.objects.get().backed_up_at == noted


def test_a_backup_needs_a_passphrase_and_a_place_of_its_own(tmp_path):
    with pytest.raises(LibraryError, match="STACKROOM_BACKUP_PASSPHRASE"):
        call_command("backup", tmp_path / "b")
    (tmp_path / "keys.json").write_text("precious")
    for path, cause in [
        (tmp_path, "is a folder"),
        (tmp_path / "keys.json", "not a backup"),
        (tmp_path / "files" / "b", "among the files"),
        (tmp_path / "absent" / "b", "No such file"),
    ]:
        with pytest.raises(LibraryError, match=cause):
            back_up(path)


def test_nightly_backups_need_a_passphrase_and_only_the_last_few_stay(settings):
    assert town.run(nightly.BACK_UP) == {} and not settings.BACKUP_DIR.exists()

    settings.BACKUP_PASSPHRASE, settings.BACKUPS_KEPT = PASSPHRASE, 2
    settings.BACKUP_DIR.mkdir()
    anothers = settings.BACKUP_DIR / "stackroom-00000000-20200101T000000Z.backup"
    anothers.touch()
    factories.reader()
    made = []
    for days in range(3):
        with time_machine.travel(timezone.now() + timedelta(days=days)):
            made.append(settings.BACKUP_DIR / town.run(nightly.BACK_UP)["file"])
    assert set(settings.BACKUP_DIR.iterdir()) == {anothers, *made[1:]}
    assert verify_backup(made[-1], PASSPHRASE, quietly).tables["readers_reader"].rows == 1


def test_a_nightly_backup_that_cannot_fit_waits_and_leaves_the_desk_its_room(settings, monkeypatch):
    settings.BACKUP_PASSPHRASE = PASSPHRASE
    size = run_now(nightly.BACK_UP, quietly).result["bytes"]
    usage = shutil.disk_usage(settings.BACKUP_DIR)

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=size - 1))
        patch.setattr(making, "replacing", lambda _: pytest.fail("It began to write"))
        with pytest.raises(LibraryError, match="less room"):
            run_now(nightly.BACK_UP, quietly)
    waiting = Job.objects.get(state="queued")
    assert run_now(nightly.BACK_UP, quietly) == waiting


@pytest.mark.parametrize("model_bytes", [0, 5_000_000])
def test_even_a_first_backup_stops_short_of_filling_the_librarys_disk(
    settings, monkeypatch, model_bytes
):
    settings.BACKUP_PASSPHRASE = PASSPHRASE
    default_storage.save("models/large", ContentFile(bytes(model_bytes)))
    free = making.LEFT_FOR_THE_DESK + model_bytes // 2
    usage = shutil.disk_usage(settings.DATA_DIR)._replace(free=free)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: usage)
        with pytest.raises(LibraryError, match="would fill the library's own disk"):
            run_now(nightly.BACK_UP, quietly)
    assert list(settings.BACKUP_DIR.iterdir()) == []
    assert Job.objects.get(state="queued") == run_now(nightly.BACK_UP, quietly)


def test_safety_copies_go_after_a_month():
    folder = safety_copies.new_folder("restore")
    (folder / "old").touch()
    for days, is_kept in ((29, True), (31, False)):
        with time_machine.travel(timezone.now() + timedelta(days=days)):
            town.run("delete_old_safety_copies")
        assert folder.exists() == is_kept
