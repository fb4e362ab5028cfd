from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from django.core.exceptions import ValidationError

from benchmarks.servers import free_port
from circulation.models import Notice, NoticeTemplate
from circulation.notices import delivery
from circulation.services.recalls import recall
from library.core.jobs import TryLater
from tests import factories
from tests.circulation import town
from tests.circulation.town import give_back, lend


class MailServer:
    def __init__(self):
        self.port, self.inbox, self.refusals, self._running = free_port(), [], {}, None

    def start(self):
        self._running = Controller(self, hostname="127.0.0.1", port=self.port, server_hostname="t")
        self._running.start()

    def stop(self):
        if self._running:
            self._running.stop()
            self._running = None

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.inbox.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@pytest.fixture
def mail(usual, settings):
    server = MailServer()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
    settings.MAIL_IS_SET_UP = True
    server.start()
    yield server
    server.stop()


@pytest.fixture
def ada(library):
    return factories.reader(name="Ada", email="ada@example.edu")


def morning(at, day):
    at(f"{day} 06:00")
    town.run("remind_readers")
    town.run("send_notices")


def book(name):
    return factories.copy(factories.title(name))


def test_one_notice_of_each_kind_a_day_lists_every_item_however_often_the_job_runs(mail, at, ada):
    lend(ada, book("Émile")), lend(ada, book("红楼梦"))
    for day in ["15", "16", "16", "17", "18", "19", "19", "25", "26"]:
        morning(at, f"2027-01-{day}")
    subjects = [message["Subject"] for message in mail.inbox]
    assert subjects == ["Due soon at Library", "Overdue at Library", "Overdue at Library"]
    for message in mail.inbox:
        assert message["To"] == "ada@example.edu"
        assert all(text in message.get_content() for text in ["Émile", "红楼梦", "Mon 18 Jan 2027"])


def test_a_second_hold_on_one_day_is_in_the_portal_at_once_and_mailed_the_next_day(
    mail, at, ada, client_for
):
    for name in ("Emma", "Kim"):
        copy = book(name)
        town.hold(copy.title, ada), town.scan(copy), town.run("send_notices")
    assert len(mail.inbox) == 1
    assert "Kim" in client_for(ada).get("/me/notices/").text
    morning(at, "2027-01-05")
    assert "- Kim: at Main until Sat 9 Jan 2027." in mail.inbox[1].get_content()


def test_a_recall_is_mailed_with_its_new_date(mail, ada):
    town.default_rule(period=90)
    recall(hold=town.hold(lend(ada).title), actor=None)
    town.run("send_notices")
    assert "due Mon 18 Jan 2027" in mail.inbox[0].get_content()


def test_a_mail_server_that_is_down_delays_notices_and_loses_none(mail, at, ada):
    lend(ada, book("Emma"))
    returned_meanwhile = lend(ada, book("Kim"))
    mail.stop()
    at("2027-01-19 06:00")
    town.run("remind_readers")
    with pytest.raises(TryLater) as delay:
        delivery.deliver_for_a_while()
    assert "ada" not in str(delay.value)
    give_back(returned_meanwhile)
    mail.start()
    morning(at, "2027-01-20")
    [message] = mail.inbox
    assert "Emma" in message.get_content() and "Kim" not in message.get_content()


def test_a_run_that_was_killed_while_sending_is_sent_by_the_next(mail, at, ada):
    lend(ada)
    at("2027-01-19 06:00")
    town.run("remind_readers")
    delivery._gather(ada.pk, "overdue")
    town.run("send_notices")
    assert (len(mail.inbox), Notice.objects.get().state) == (1, "sent")


def test_readers_who_cannot_be_mailed_go_on_the_printable_list(mail, at, client_for):
    mail.refusals = {"gone@example.edu": "550 No such user", "full@example.edu": "452 Full"}
    for name in ("gone", "full", "fine"):
        lend(factories.reader(name=name.title(), email=f"{name}@example.edu"))
    lend(factories.reader(name="Offline"))
    morning(at, "2027-01-19")
    desk = client_for("desk")
    page = desk.get("/staff/overdue/letters/")
    assert [notice.reader.name for notice, _ in page.context["letters"]] == ["Gone", "Offline"]
    desk.post(page.wsgi_request.path, {"notice": [notice.pk for notice in page.context["page"]]})
    assert not delivery.to_print()
    mail.refusals.clear()
    town.run("send_notices")
    assert [message["To"] for message in mail.inbox] == ["fine@example.edu", "full@example.edu"]


def test_a_letter_that_is_no_longer_true_leaves_the_list(usual, at):
    loan, _still_out = lend(), lend()
    morning(at, "2027-01-19")
    give_back(loan)
    morning(at, "2027-01-26")
    town.run("close_the_day")
    assert [str(notice.day) for notice in delivery.to_print()] == ["2027-01-26"]


def test_wording_is_edited_and_neither_it_nor_a_name_can_run_anything(mail, at, client_for):
    wording = {"subject": "For $name", "body": "{{ 7|add:7 }} ${name.__class__} $5\n$items"}
    assert client_for("admin").post("/staff/rules/notices/overdue/", wording).status_code == 302
    lend(factories.reader(name="$link\r\nBcc: x@example.edu", email="a@example.edu"), book("$name"))
    morning(at, "2027-01-19")
    [message] = mail.inbox
    assert (message["Subject"], message["Bcc"]) == ("For $link Bcc: x@example.edu", None)
    lines = message.get_content().splitlines()
    assert lines[0] == "{{ 7|add:7 }} ${name.__class__} $5" and lines[1].startswith("- $name (")


@pytest.mark.parametrize(("body", "fault"), [("$items $nmae", "nmae"), ("Hello", "must contain")])
def test_wording_with_a_mistake_is_refused(body, fault):
    with pytest.raises(ValidationError, match=fault):
        NoticeTemplate(subject="Hello", body=body).clean()
