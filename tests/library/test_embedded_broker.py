import sqlite3
from contextlib import closing

SEND_AND_RECEIVE = """
from library.celery import app
with app.connection_for_write() as broker, broker.SimpleQueue("sample", no_ack=True) as queue:
    broker.SimpleQueue("other").put("elsewhere")
    queue.put("hello")
    queue.put("书")
    print(queue.qsize(), queue.get(timeout=10).payload, queue.get(timeout=10).payload == "书")
    print(broker.SimpleQueue("other").clear(), broker.transport.polling_interval)
"""


def test_the_broker_stays_in_the_data_folder_and_keeps_no_delivered_message(installation):
    folder = installation.folder / "50%25 off; why? 书"
    folder.mkdir()
    printed = installation.run(
        "shell", "-v0", "-c", SEND_AND_RECEIVE, STACKROOM_DATA_DIR=str(folder), REDIS_URL=""
    )
    assert printed.split() == ["2", "hello", "True", "1", "0.2"]
    with closing(sqlite3.connect(folder / "broker.sqlite3")) as broker:
        assert broker.execute("SELECT count(*) FROM message").fetchone() == (0,)
