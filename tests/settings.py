"""The product's settings, on a scratch folder with fresh keys."""

import atexit
import os
import shutil
import tempfile

from library.core.keys import generate_keys

_scratch = tempfile.mkdtemp(prefix="stackroom-tests-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
os.environ.update(STACKROOM_DATA_DIR=_scratch, STACKROOM_KEYS=generate_keys())
for _name in (
    "EMAIL_URL",
    "STACKROOM_URL",
    "REDIS_URL",
    "STACKROOM_SHARED_DIR",
    "STACKROOM_BACKUP_DIR",
    "STACKROOM_BACKUP_PASSPHRASE",
):
    os.environ.pop(_name, None)
# Never DATABASE_URL itself, which may be a real library's.
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")

from library.settings import *  # noqa: E402, F403
from library.settings import DATABASES  # noqa: E402

_database = DATABASES["default"]
if _database["ENGINE"].endswith("sqlite3"):
    _database["TEST"] = {"NAME": f"{_scratch}/test.sqlite3"}  # a file, which threads can share
else:
    _database["TEST"] = {"NAME": f"test_stackroom_{os.getpid()}"}
_database["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
TEXT_MODEL = ""  # a test that wants the download asks for it
