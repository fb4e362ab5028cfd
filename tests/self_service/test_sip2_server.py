import subprocess
import time
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest
from django.db import OperationalError

from benchmarks.servers import free_port
from circulation import machines
from circulation.models import Loan
from tests import factories
from tests.installation import wait_until
from tests.self_service.machines import SelfCheck, connect, is_dropped, machine
from tests.services import require_program


def is_served(check):
    return check.ask("sc_status")["OnlineStatus"] == "Y"


def test_a_terminal_can_do_nothing_before_logging_in_or_after_it_is_revoked(check, terminal):
    stranger, copy = SelfCheck(check.hostPort), factories.copy()
    check.patron = stranger.patron = factories.reader().card_number
    assert not is_served(stranger)
    assert stranger.ask("login", terminal.name, "wrong")["Ok"] == "0"
    assert stranger.is_hung_up_on(stranger.sip_checkout_request(copy.barcode))

    machines.revoke_machine(machine=terminal, actor=None)
    assert check.is_hung_up_on(check.sip_checkout_request(copy.barcode))
    again, kiosk = SelfCheck(check.hostPort), machine("Hall", kind="kiosk")
    for name, password in [("Lobby", terminal.secret), ("Lobby", ""), ("Hall", kiosk.secret)]:
        assert again.ask("login", name, password)["Ok"] == "0"
    assert is_dropped(again._socket)
    assert not Loan.objects.exists()


def test_failed_logins_shut_out_only_their_own_address(library):
    terminal = machine()
    for _ in range(10):
        machines.terminal_with("Lobby", "wrong", "first")
    assert machines.terminal_with("Lobby", terminal.secret, "first") is None
    assert machines.terminal_with("lobby", terminal.secret, "second") == terminal


def test_messages_are_taken_however_they_are_cut_and_a_bad_one_is_asked_for_again(check):
    peer, status = check._socket, check.sip_sc_status_request().encode()
    peer.sendall(status[:5])
    peer.sendall(status[5:] + b"\n" + status.replace(b"080", b"081") + b"9900802.00\r\n")
    received = b""
    while received.count(b"\r") < 3:
        received += peer.recv(999)
    first, second, third, _ = received.split(b"\r")
    assert (first[:3], second, third[:3], third[-1:]) == (b"98Y", b"96AZFEF6", b"98Y", b"|")


def test_oversized_stalled_and_silent_connections_are_dropped_alone(serve, terminal):
    port = serve(stall_seconds=0.3, login_seconds=3)
    good, oversized, trickling = (SelfCheck(port).log_in(terminal) for _ in range(3))
    with connect(port) as silent, connect(port) as babbling:
        oversized._socket.sendall(b"9" * 5000)
        babbling.sendall(b"what\r" * 10)
        with pytest.raises(ConnectionError):
            for _ in range(300):
                trickling._socket.sendall(b"9")
                time.sleep(0.05)
        assert babbling.makefile("rb").read() == b"96AZFEF6\r" * 10
        assert is_dropped(oversized._socket) and is_dropped(silent)
    assert is_served(good)
    assert is_dropped(SelfCheck(serve(idle_seconds=0.1)).log_in(terminal)._socket)


def test_crowds_of_connections_keep_no_terminal_out(serve, terminal):
    port = serve(not_logged_in=3, for_each_terminal=2)
    stale, good = (SelfCheck(port).log_in(terminal) for _ in range(2))
    crowd = [SelfCheck(port) for _ in range(8)]
    assert is_served(SelfCheck(port).log_in(terminal)) and is_served(good)
    assert all(is_dropped(each._socket) for each in [stale, *crowd[:6]])

    only = SelfCheck(serve(connections=1)).log_in(terminal)
    assert is_dropped(SelfCheck(only.hostPort)._socket) and is_served(only)


def test_a_request_that_the_database_failed_is_done_when_it_is_resent(check, terminal, monkeypatch):
    def fail(*arguments, **options):
        raise OperationalError

    check.patron = factories.reader().card_number
    message = check.sip_checkout_request(factories.copy().barcode)
    with monkeypatch.context() as outage:
        outage.setattr("circulation.services.checkouts.audit.record", fail)
        assert check.is_hung_up_on(message)
    assert not Loan.objects.exists()
    assert SelfCheck(check.hostPort).log_in(terminal).send("checkout", message)["Ok"] == "1"


def test_the_commands_serve_over_tls_outlive_the_database_and_stop_on_sigterm(
    installation, init, monkeypatch
):
    certificate, key, log = (installation.folder / name for name in ("cert", "key", "log"))
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run([require_program("openssl"), *request.split(), *names], check=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    init(installation)
    terminal = SimpleNamespace(
        name="大厅", secret=installation.run("create_terminal", "大厅").strip()
    )

    port = free_port()
    options = ["--port", str(port), "--tls-cert", certificate, "--tls-key", key]
    with log.open("w") as output:
        server = subprocess.Popen(
            [*installation.program, "sip2", *options],
            env=installation.environment,
            stdout=output,
            stderr=output,
        )
    installation.callback(server.kill)
    wait_until(lambda: f"127.0.0.1:{port}, with TLS" in log.read_text())
    connect(port).close()  # a container's health check
    with connect(port), connect(port) as plain:  # the first never begins its handshake
        plain.sendall(f"9300CN大厅|CO{terminal.secret}|\r".encode())
        with suppress(ConnectionError):
            assert not plain.recv(99).startswith(b"94")
        check = SelfCheck(port, tls=True).log_in(terminal)
        assert check._socket.version().startswith("TLS") and is_served(check)
        if installation.environment["DATABASE_URL"]:
            with closing(installation.connect()) as database:
                ended = database.execute(
                    "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity "
                    "WHERE datname = current_database() AND pid <> pg_backend_pid()"
                )
                assert ended.fetchall()
        assert is_served(check)
        server.terminate()
        assert server.wait(30) == 0
    assert terminal.secret not in log.read_text() and "Traceback" not in log.read_text()
    assert log.read_text().count("TLS failed") == 1
