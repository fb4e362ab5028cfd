"""Real commands. The source is always SQLite, and the target is this run's database."""

import json
import sqlite3
import stat
from contextlib import closing

import pytest

from library.core.keys import generate_keys
from tests.installation import Installation

PASSPHRASE = {"STACKROOM_BACKUP_PASSPHRASE": "$even quiet shelves, café"}


def in_shell(installation, code, **environment):
    imports = "from tests.library.backups.stocked import *"
    return installation.run("shell", "-v0", "-c", f"{imports}; {code}", **environment)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


@pytest.fixture
def source(tmp_path_factory, init):
    with Installation(tmp_path_factory.mktemp("source"), on_sqlite=True) as made:
        made.environment |= PASSPHRASE
        init(made)
        yield made


@pytest.fixture
def target(installation):
    installation.environment |= PASSPHRASE
    return installation


def assert_alike(first, second):
    first, second = contents(first), contents(second)
    facts, others = (json.loads(files.pop("facts.json")) for files in (first, second))
    for model, rows in facts["rows"].items():
        assert rows == others["rows"][model], model
    assert facts["found"] == others["found"]
    assert first == second
    return facts, first


def test_the_shared_folder_is_backed_up_and_restored_in_place(source):
    """It may be another disk, so no folder is renamed into it or out of it."""
    shared = source.folder / "shared"
    source.environment["STACKROOM_SHARED_DIR"] = str(shared)
    for name in ("models/1/weights", "models/1/.half-written", "training/vectors/part"):
        (shared / "files" / name).parent.mkdir(parents=True, exist_ok=True)
        (shared / "files" / name).write_bytes(b"earlier")
    source.run("backup", "library.backup")
    (shared / "files/models/1/weights").write_bytes(b"later")

    said = source.run("restore", "library.backup", "--overwrite")

    assert contents(shared / "files") == {"models/1/weights": b"earlier"}
    [copy] = (shared / "safety-copies").iterdir()
    assert (copy / "files/models/1/weights").read_bytes() == b"later" and str(copy) in said
    assert not list(source.data_dir.rglob("files"))


def test_a_library_moves_whole_and_can_move_back(source, target):
    backup = source.folder / "library.backup"
    source.query("UPDATE core_library SET time_zone = 'Asia/Shanghai' RETURNING id")
    in_shell(source, "stock(); describe('before'); call_command('backup', 'library.backup')")
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert b"Rivers" not in backup.read_bytes()

    assert "passphrase is wrong" in target.fail("restore", backup, STACKROOM_BACKUP_PASSPHRASE="no")
    assert "Unset it" in target.fail("restore", backup, STACKROOM_KEYS=generate_keys())
    assert not target.data_dir.exists()

    target.run("restore", backup)
    added = in_shell(
        target, "describe('after'); call_command('backup', 'back'); lend_to_a_new_reader()"
    )
    facts, exports = assert_alike(source.folder / "before", target.folder / "after")
    assert facts["found"] == ["awkward"]
    assert all(facts["rows"][f"circulation.{kind}"] for kind in ("Loan", "Hold", "LedgerEntry"))
    assert exports["suggestions.csv"].count(b"\n") > 15 * 10
    assert contents(source.data_dir / "files") == contents(target.data_dir / "files") != {}
    assert json.loads(added.splitlines()[-1]) == {"reader": 17, "is_last": True}  # 16 was deleted

    # Back again, over a database that a failing disk has ruined.
    (source.data_dir / "library.sqlite3").write_bytes(b"ruined" * 1000)
    assert "--overwrite" in source.fail("restore", target.folder / "back")
    source.run("restore", target.folder / "back", "--overwrite")
    in_shell(source, "describe('again')")
    assert_alike(source.folder / "before", source.folder / "again")
    (set_aside,) = (source.data_dir / "safety-copies").iterdir()
    assert (set_aside / "library.sqlite3").read_bytes().startswith(b"ruined")


MIGRATION = """
import os, shutil
from django.db import migrations, models
def note_the_readers(apps, editor):
    for reader in apps.get_model("readers", "Reader").objects.all():
        apps.get_model("annex", "Note").objects.create(words=reader.name)
    if os.environ.get("BREAK"):  # as late as can be: the old files are gone, and the new half in
        shutil.move = move_all_but_the_new_keys
def move_all_but_the_new_keys(source, target, move=shutil.move):
    if source.parent.name.startswith(".restoring") and source.name == "keys.json":
        raise OSError(5, "the disk broke")
    move(source, target)
key = ("id", models.BigAutoField(primary_key=True))
class Migration(migrations.Migration):
    dependencies, replaces = {dependencies}, {replaces}
    operations = [{operations}]
"""
CREATE = 'migrations.CreateModel("Note", [key, ("text", models.TextField())])'
CHANGE = 'migrations.RenameField("Note", "text", "words"), migrations.RunPython(note_the_readers)'


def release(folder, name, **migrations):
    """The environment of a Stackroom with one more app, which has these migrations."""
    package = folder / name / "annex" / "migrations"
    package.mkdir(parents=True)
    for path in (package, package.parent):
        (path / "__init__.py").touch()
    for module, (dependencies, replaces, operations) in migrations.items():
        text = MIGRATION.format(dependencies=dependencies, replaces=replaces, operations=operations)
        (package / f"{module}.py").write_text(text)
    settings = "from library.settings import *\nINSTALLED_APPS += ['annex']\n"
    (folder / name / "release.py").write_text(settings)
    return {"PYTHONPATH": str(folder / name)}


def test_a_backup_restores_in_a_later_release_or_changes_nothing(source, target, init):
    first = ([("readers", "__latest__")], [], CREATE)
    old = release(source.folder, "old", first=first)
    new = release(
        source.folder,
        "new",
        first=first,
        second=([("annex", "first")], [], CHANGE),
        squashed=(first[0], [("annex", "first"), ("annex", "second")], f"{CREATE}, {CHANGE}"),
    )
    backup, other = source.folder / "old.backup", "--settings=release"
    add_the_app = "from django.core.management import call_command; call_command('migrate')"
    add_a_reader = "from tests.factories import reader; reader(name='Zoë')"
    source.run("shell", other, "-c", f"{add_the_app}; {add_a_reader}", **old)
    source.query("INSERT INTO annex_note VALUES (1, 'kept') RETURNING id")
    source.run("backup", backup, other, **new)  # installed, but not yet upgraded
    assert "newer Stackroom" in target.fail("restore", backup)

    init(target)
    (target.data_dir / "files").mkdir()
    (target.data_dir / "files" / "model").write_text("in the way")
    target.query("UPDATE core_library SET name = 'In the way' RETURNING id")
    keys = (target.data_dir / "keys.json").read_text() + "\n"  # the source may have the same
    (target.data_dir / "keys.json").write_text(keys)
    with closing(target.connect()) as in_use:
        in_use.execute("SELECT * FROM core_library").fetchall()
        assert "Stop Stackroom" in target.fail("restore", backup, "--overwrite", other, **new)
    assert "broke" in target.fail("restore", backup, "--overwrite", other, BREAK="1", **new)
    assert target.query("SELECT name FROM core_library") == [("In the way",)]
    assert (target.data_dir / "keys.json").read_text() == keys
    assert contents(target.data_dir / "files") == {"model": b"in the way"}
    assert not list(target.data_dir.glob(".restoring*"))

    target.run("restore", backup, "--overwrite", other, **new)
    assert target.query("SELECT words FROM annex_note ORDER BY id") == [("kept",), ("Zoë",)]

    assert "before the upgrade" in source.run("init", other, **new)
    (copy,) = source.data_dir.glob("safety-copies/*/library.sqlite3")
    with closing(sqlite3.connect(copy)) as database:
        assert database.execute("SELECT text FROM annex_note").fetchall() == [("kept",)]
