"""Readers' records and cards, their downloads and erasure, and the audit trail."""

from benchmarks.visits.cast import Cast
from benchmarks.visits.props import (
    after,
    leaver,
    new_name,
    reader,
    second_leaver,
    several,
)
from benchmarks.visits.tables import Table, its
from benchmarks.visits.timing import REPORT, SEARCH
from library.privacy.erasure import set_erasure_asked
from readers import cards
from readers.services import set_reader_active

card_number = its(reader, "card_number")


def start_of_a_name(cast: Cast) -> str:
    return cast.reader().name[:3]


def some_cards(cast: Cast) -> str:
    return "\n".join(cast.reader().card_number for _ in range(8))


desk = Table("readers", "desk")
desk.get("find add")
desk.get("edit", reader)
found = desk(by_script=True, may_grow=SEARCH, repeats=9, holding="/staff/readers/")
found("card").post("find", q=card_number)
found("name").post("find", q=its(reader, "name"))
found("start").post("find", q=start_of_a_name)
desk.change("add", card_number=new_name, name=its(reader, "name"))
desk.edit("edit", reader, major=new_name)
desk.change("deactivate activation_code", leaver)
desk.change("reactivate", after(set_reader_active, "reader", leaver, active=False))

admin = Table("readers", "admin")
admin(may_grow=REPORT).get("groups")
admin.get("college_add type_add")
admin.get("college", its(reader, "college"))
admin.get("type", its(reader, "reader_type"))
admin.change("college_add type_add", name=new_name)

desk = Table("staff", "desk")
desk.get("reader", reader)
desk.get("cards")
desk(holding="%PDF").post("card", reader)
desk(holding="%PDF").post("cards", cards=some_cards, paper="a4")

desk = Table("year", "desk")
desk.get("card merge api_card", reader)
desk.step("card", "replace", reader, card_number=new_name)
desk.change("api_stop", reader)
desk.change("api_restore", after(cards.stop_card, "reader", reader))
desk.change("api_replace", reader, card_number=new_name)
desk.change("api_block", reader, reason="Asked to see the librarian")
desk.change("api_unblock", after(cards.block_reader, "reader", reader, reason="By mistake"))
desk.change("api_note", reader, note="Left an umbrella")
desk(holding='name="shown"').post("merge", reader, other=its(second_leaver, "card_number"))
desk.change("api_merge", reader, other=second_leaver)
Table("year", reader).change("api_stop_own")

mine = Table("circulation", reader)
mine.get("my_card my_privacy")
mine.step("my_privacy", "forget")
mine.change("api_my_privacy", keeps_history=False)

mine = Table("privacy", reader)
mine.get("my_data my_erasure api_my_data api_my_request")
mine.change("api_my_request", asked=True)

desk = Table("privacy", "desk")
asking = several(after(set_erasure_asked, "reader", reader, asked=True), 20)
desk(first=asking).get("requests api_requests")
desk.get("erase api_request", reader)
desk.change("api_request", reader, asked=True)
desk.step("erase", "erase", leaver)
desk.change("api_erase", leaver)

admin = Table("privacy", "admin")
admin.get("audit")
admin("of_staff").get("audit", staff=lambda cast: cast.member("desk"), kind="changes")
admin.get("data api_data reader_audit", reader)
