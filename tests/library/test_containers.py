"""No container engine runs here, so the compose file is validated and its commands run directly."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from benchmarks.servers import free_port
from tests.installation import CHECKOUT, wait_until
from tests.services import require_program
from tests.web_session import WebSession

COMPOSE_FILE = CHECKOUT / "docker-compose.yml"
SERVICES = yaml.safe_load(COMPOSE_FILE.read_text())["services"]
SECRETS = {"POSTGRES_PASSWORD": "p@ss/word", "STACKROOM_BACKUP_PASSPHRASE": "seven quiet shelves"}
PASSWORD = "nine tall ladders"


def test_every_service_is_checked_unprivileged_and_closed_to_the_network():
    for name, service in SERVICES.items():
        assert "test" in service["healthcheck"] or name == "init"
        assert "build" in service or service["user"] != "root"
        assert "ports" not in service or name in ("web", "sip2")
    assert re.findall(r"^USER (.+)", (CHECKOUT / "Dockerfile").read_text(), re.M) == ["10001"]


def test_the_image_is_given_all_that_the_wheel_needs():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    needed = project["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
    assert set(re.findall(r"^!(.+)", (CHECKOUT / ".dockerignore").read_text(), re.M)) > set(needed)


@pytest.mark.services
def test_compose_accepts_the_file_but_only_with_secrets(tmp_path):
    def config(**secrets):
        (tmp_path / ".env").write_text("".join(f"{k}='{v}'\n" for k, v in secrets.items()))
        command = [require_program("docker-compose"), "--profile=*", "config", "--format=json"]
        environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    shutil.copy(COMPOSE_FILE, tmp_path)
    for name, value in SECRETS.items():
        assert "Choose a pass" in config(**{name: value}).stderr
    done = config(**SECRETS, STACKROOM_URL="https://library.example.edu")
    assert (done.returncode, done.stderr) == (0, "")
    services = json.loads(done.stdout)["services"]
    assert {services[name]["ports"][0]["host_ip"] for name in ("web", "sip2")} == {"127.0.0.1"}
    assert services["sip2"]["command"] == shlex.split("stackroom sip2 --host 0.0.0.0 --port 6001")
    assert services["beat"]["environment"]["STACKROOM_URL"] == "https://library.example.edu"
    assert services["trainer-gpu"]["command"] == services["trainer"]["command"]


class Containers(ExitStack):
    """Only the addresses and folders differ from the compose file's."""

    def __init__(self, installation):
        super().__init__()
        self.folder, self.port = installation.folder, free_port()
        self.environment = installation.environment | {
            "CELERY_SKIP_CHECKS": SERVICES["web"]["environment"]["CELERY_SKIP_CHECKS"],
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(CHECKOUT),
            "STACKROOM_BACKUP_PASSPHRASE": SECRETS["STACKROOM_BACKUP_PASSPHRASE"],
            "STACKROOM_LISTEN": f"127.0.0.1:{self.port}",
            "STACKROOM_LOG_LEVEL": "info",
            "PYTHONWARNINGS": "ignore:You're running the worker",  # as root, which no container is
        }
        self.environment.pop("DJANGO_SETTINGS_MODULE", None)

    def start(self, name):
        log = self.enter_context((self.folder / f"{name}.log").open("w"))
        command = shlex.split(SERVICES[name]["command"])
        process = subprocess.Popen(
            command, env=self.environment, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=log
        )
        self.callback(process.wait, 60)
        self.callback(process.terminate)
        return process

    def is_healthy(self, name):
        _cmd, *command = SERVICES[name]["healthcheck"]["test"]
        checked = subprocess.run(command, env=self.environment, capture_output=True)
        return checked.returncode == 0

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()


@pytest.mark.services
def test_the_compose_files_own_commands_run_a_library(installation):
    names = ["web", "worker", "trainer", "beat"]
    with Containers(installation) as containers:
        assert containers.start("init").wait(300) == 0, containers.log("init")
        link = installation.run("create_staff", "head", "--role", "admin").strip()
        installation.query(
            "UPDATE core_library SET created_at = now() - interval '6 min' RETURNING id"
        )
        processes = [containers.start(name) for name in names]
        wait_until(lambda: len(list(installation.data_dir.glob("running/*"))) == 3)
        for name in names:
            wait_until(lambda name=name: containers.is_healthy(name))

        with WebSession(f"http://127.0.0.1:{containers.port}") as web:
            code_path = link.removeprefix("http://127.0.0.1:8000")
            web.submit(code_path, new_password1=PASSWORD, new_password2=PASSWORD)
            web.sign_in("head", PASSWORD)

            installation.run("rotate_keys")  # under the feet of all four
            web.submit("/staff/status/")
            wait_until(lambda: "Z.backup" in web.get("/staff/status/").text)
            wait_until(lambda: '"kind": "send_notices"' in containers.log("worker"))  # from beat
            page = web.get("/staff/status/").text
            assert "head" in page and "Redis" in page and "Fault" not in page

            metrics = web.get("/metrics").text
            assert "stackroom_broker_up 1" in metrics and 'route="account_login"' in metrics

        for process in processes:
            process.terminate()
        assert [process.wait(60) for process in processes] == [0] * 4
        assert not containers.is_healthy("web") and not containers.is_healthy("trainer")
        assert not list(installation.data_dir.glob("running/*"))

    for name in names:
        levels = {json.loads(line)["level"] for line in containers.log(name).splitlines()}
        assert levels <= {"info"}, containers.log(name)
        assert code_path not in containers.log(name)
