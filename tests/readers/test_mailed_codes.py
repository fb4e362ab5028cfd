import pytest
from aiosmtpd.controller import Controller

from benchmarks.servers import free_port
from library.core.jobs import enqueue, running
from library.core.models import AuditEntry, PasswordCode
from readers.activation import issue_activation_code
from readers.services import save_reader
from tests import factories

ADDRESS = "one@example.org"


class Postmaster:
    to_recipient = to_message = "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        envelope.rcpt_tos.append(address)
        return f"{self.to_recipient} {address}"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        return f"{self.to_message} {ADDRESS}"


@pytest.fixture
def reader(library, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    return factories.reader(email=ADDRESS)


@pytest.fixture
def postmaster(reader, settings):
    server = Controller(Postmaster(), hostname=settings.EMAIL_HOST, port=settings.EMAIL_PORT)
    server.start()
    yield server.handler
    server.stop()


def mail_code(reader):
    job = enqueue("mail_activation_code", reader_id=reader.pk)
    running.run(running.claim(job.pk))
    job.refresh_from_db()
    return job


@pytest.mark.parametrize(
    ("stage", "answer", "state"),
    [
        ("to_recipient", "450 Greylisted", "queued"),
        ("to_recipient", "550 Unknown", "failed"),
        ("to_message", "451 Busy", "queued"),
        ("to_message", "554 Spam", "failed"),
    ],
)
def test_only_a_passing_refusal_is_tried_again(reader, postmaster, stage, answer, state):
    setattr(postmaster, stage, answer)
    job = mail_code(reader)
    assert job.state == state and ADDRESS not in job.error
    assert not PasswordCode.objects.exists()


def test_no_code_is_issued_while_the_mail_server_is_down(reader):
    assert mail_code(reader).state == "queued"
    assert not AuditEntry.objects.filter(action="reader.code_issued").exists()


def test_correcting_an_address_cancels_the_code_sent_to_it_but_not_the_desks(reader, postmaster):
    issue_activation_code(reader=reader, actor=None)
    assert mail_code(reader).state == "done" and PasswordCode.objects.count() == 2
    reader.email = "right@example.org"
    save_reader(reader=reader, actor=None, changed=["email"])
    assert not PasswordCode.objects.get().mailed
