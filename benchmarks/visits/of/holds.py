"""Holds, for staff and for readers."""

from benchmarks.visits.cast import Cast
from benchmarks.visits.props import (
    after,
    all_out,
    borrower,
    card,
    hold,
    hold_set_aside,
    in_days,
    main_branch,
    once,
    other_branch,
    several,
)
from benchmarks.visits.tables import Table, its
from benchmarks.visits.timing import REPORT
from catalog.models import Title
from circulation.models import Hold, Rule
from circulation.rules import save_rule
from circulation.services import holds

paused = after(holds.pause_hold, "hold", hold)
ready = hold_set_aside(main_branch)


def waited_for(cast: Cast) -> Title:
    return cast.random.choice(list(Hold.objects.waiting())).title


def on_a_shelved_copy(cast: Cast) -> Hold:
    while (copy := cast.copy_on_the_shelf()).branch != cast.branch:
        pass
    return holds.place_hold(reader=cast.borrower(), title=copy.title, actor=None)


@once
def readers_may_recall(cast: Cast) -> None:
    rule = Rule.objects.default()
    rule.may_recall = True
    save_rule(rule=rule, actor=None)


desk = Table("circulation", "desk")
desk.get("waiting_holds api_all_holds")
desk(first=several(on_a_shelved_copy, 20), may_grow=REPORT).get("pull_list api_pull_list")
desk(first=several(ready, 5)).get("pickup_shelf api_to_clear")
desk(first=several(hold_set_aside(other_branch), 5)).get("in_transit api_transfers")
desk.get("queue", waited_for)
desk.get("hold", hold)
desk.get("slip", ready)
desk(first=hold).get("api_holds", borrower)
desk.step("queue", "place", all_out, reader=card, pickup_branch=main_branch)
desk.change("api_holds", borrower, record_id=its(all_out, "record_id"))
desk.change("api_hold_change", hold, not_needed_after=in_days(30))
desk.change("api_hold_pause api_hold_cancel api_hold_recall api_hold_front", hold)
desk.change("api_hold_resume", paused)

mine = Table("circulation", borrower)
mine(first=hold).get("my_holds api_my_holds")
mine.get("place_hold", waited_for)
mine.step("place_hold", "place", all_out, pickup_branch=main_branch)
mine("cancel").change("my_holds", step=lambda cast: f"cancel-{cast.the(hold).pk}")
mine.change("api_my_holds", record_id=its(all_out, "record_id"))
mine.change("api_my_hold_change", hold, not_needed_after=in_days(30))
mine.change("api_my_hold_pause api_my_hold_cancel", hold)
mine.change("api_my_hold_resume", paused)
mine(first=readers_may_recall).change("api_my_hold_recall", hold)
