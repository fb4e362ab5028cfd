"""Makes a small library, in a process of its own, and prints the ways into it as JSON."""

import json
from decimal import Decimal

import django

COPIES = 60
PAYER, READER = "PAYER", "LAWYER"


def make():
    from django.core.management import call_command
    from django.test import Client

    from circulation.services.payments import charge
    from library.core.credentials import create_token
    from library.core.models import Branch
    from tests import factories
    from tests.circulation import town

    call_command("init", time_zone="UTC")
    town.default_rule(max_loans=COPIES)
    for field in ("Law", "Medicine"):
        shelf = [factories.title(f"{field} {number}") for number in range(6)]
        for unread in shelf:
            reader = factories.reader(college=field)
            for title in set(shelf) - {unread}:
                factories.past_loan(reader, title)
    for number in range(COPIES):
        factories.copy(barcode=f"B{number}")
    reader, payer = (factories.reader(card_number=card, college="Law") for card in (READER, PAYER))
    charge(reader=payer, amount=Decimal(100), reason="A lost key", actor=None)
    admin, browser = factories.user_for("admin"), Client()
    browser.force_login(admin)
    return {
        "token": create_token(user=admin, actor=None),
        "reader_token": create_token(user=factories.user_for(reader), actor=None),
        "session": browser.cookies["sessionid"].value,
        "branch": Branch.main().pk,
        "reader": reader.pk,
        "payer": payer.pk,
    }


if __name__ == "__main__":
    django.setup()
    print(json.dumps(make()))
