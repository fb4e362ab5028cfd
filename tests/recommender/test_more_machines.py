"""Real workers that have only the database, the broker and the shared folder in common."""

import os
import shutil
import socket
import subprocess
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from celery import Celery
from django.core.management import call_command
from django.db import connection

from recommender import storage, training
from recommender.engine import text
from recommender.engine.settings import FusionSettings, Settings
from recommender.models import Generation
from recommender.sharing import coordinating, encoding, ranking
from tests import factories
from tests.recommender.test_sharing import stored_lists

# So little work would be over before a second worker had started. This lets nobody finish a share
# until three workers have each taken one.
WAIT_FOR_THREE = """
CREATE FUNCTION wait_for_three() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    WHILE (SELECT count(DISTINCT worker) FROM recommender_share WHERE claims > 0) < 3 LOOP
        ASSERT clock_timestamp() < statement_timestamp() + interval '3 min', 'nobody came';
        PERFORM pg_sleep(0.1);
    END LOOP;
    RETURN NEW;
END $$;
CREATE TRIGGER wait_for_three BEFORE UPDATE ON recommender_share
    FOR EACH ROW WHEN (NEW.state = 'done') EXECUTE FUNCTION wait_for_three()
"""


def execute(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)


def start_worker(installation, name, shared_dir):
    folder = installation.folder / name
    folder.mkdir()
    database = urlsplit(os.environ["TEST_DATABASE_URL"])
    environment = installation.environment | {
        "DATABASE_URL": database._replace(path=f"/{connection.settings_dict['NAME']}").geturl(),
        "STACKROOM_DATA_DIR": str(folder / "data"),
        "STACKROOM_SHARED_DIR": str(shared_dir),
        "STACKROOM_KEYS": os.environ["STACKROOM_KEYS"],
        "STACKROOM_BANDIT_PLACES": "",  # the coordinator's settings hold, as for the text model
    }
    command = [*installation.program, "share_training"]
    return subprocess.Popen(command, env=environment, cwd=folder)


@pytest.mark.services
@pytest.mark.django_db(transaction=True)
def test_two_more_workers_with_their_own_folders_give_the_same_lists_as_one(
    two_tastes, installation, settings, monkeypatch, capfd
):
    quick = Settings(most_epochs=1, fusion=FusionSettings(slices=2))
    monkeypatch.setattr(training, "Settings", lambda **_: quick)
    monkeypatch.setattr(ranking, "READERS_PER_SHARE", 3)
    monkeypatch.setattr(encoding, "TITLES_PER_SHARE", 8)
    settings.TEXT_MODEL = text.DEFAULT_MODEL
    for number in range(28):
        factories.title(f"A history of the year {1900 + number}")
    factories.reader(college="Law")

    def train():
        """From nothing, and under the same number, which seeds the bandit's lots."""
        shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)
        execute("TRUNCATE recommender_generation RESTART IDENTITY CASCADE")
        call_command("train")
        vectors = text.cache_from_bytes(storage.read_file(storage.TEXT_CACHE))
        return stored_lists(), {key: vector.tolist() for key, vector in vectors.items()}

    alone = train()
    assert len(alone[0]) == 13 and len(alone[1]) == 40 and all(row[1] for row in alone[0])

    settings.REDIS_URL = url = installation.environment["REDIS_URL"]
    monkeypatch.setattr("library.celery.app", Celery(broker=url, set_as_current=False))
    monkeypatch.setattr(coordinating, "INVITE_SECONDS", 0.1)
    with ExitStack() as undo:
        execute(WAIT_FOR_THREE)
        undo.callback(execute, "DROP FUNCTION wait_for_three CASCADE")
        workers = [start_worker(installation, name, settings.MEDIA_ROOT.parent) for name in "ab"]
        for worker in workers:
            undo.enter_context(worker)
            undo.callback(worker.kill)

        assert train() == alone

        for worker in workers:
            worker.terminate()
        assert [worker.wait(60) for worker in workers] == [0, 0]
    assert '"level"' not in capfd.readouterr().err  # nobody logged a warning

    pids = [os.getpid(), *(worker.pid for worker in workers)]
    for shares in Generation.objects.get().summary["shares"].values():
        assert set(shares) == {f"{socket.gethostname()}:{pid}" for pid in pids}
        assert sum(shares.values()) == 5
    assert not [path for path in installation.folder.glob("[ab]/**/*") if path.is_file()]
