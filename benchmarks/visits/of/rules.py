"""Setting lending up: rules, calendars, prices, the wording of notices, and courses."""

from benchmarks.visits.cast import Cast
from benchmarks.visits.props import (
    after,
    barcode,
    in_days,
    main_branch,
    new_name,
    once,
    other_branch,
    several,
    shelved,
)
from benchmarks.visits.tables import VISITOR, Table, its
from catalog.models import ItemType
from circulation.models import Course, ReplacementPrice, Reserve, Rule, SpecialDays, Term
from circulation.services.records import save_record
from circulation.services.reserves import add_reserve

FAR_OFF = {"name": "Works", "first_day": "2150-03-01", "last_day": "2150-03-04"}


def item_type(cast: Cast) -> ItemType:
    """No copy has it, so what is set for it changes no other visit."""
    return ItemType.objects.create(name=new_name(cast))


def price(cast: Cast) -> ReplacementPrice:
    return ReplacementPrice.objects.create(item_type=cast.the(item_type), amount=20)


def closure(cast: Cast) -> SpecialDays:
    return SpecialDays.objects.create(**FAR_OFF)


def term(cast: Cast) -> Term:
    return Term.objects.create(**FAR_OFF)


@once
def this_term(cast: Cast) -> Term:
    days = {"first_day": in_days(-30)(cast), "last_day": in_days(90)(cast)}
    return Term.objects.create(name="This term", **days)


rule = after(save_record, "record", lambda cast: Rule(item_type=cast.the(item_type)))
course = after(save_record, "record", lambda cast: Course(name="Torts", term=this_term(cast)))
taught = once(course)


def reserve(cast: Cast) -> Reserve:
    return add_reserve(course=taught(cast), copy=cast.the(shelved), actor=None)


admin = Table("circulation", "admin")
admin.get("rules rule_add calendar special_days_add term_add wording settings price_add")
admin.get("api_rule_list api_days_list api_term_list api_price_list")
admin.get("api_opening_hours api_settings")
admin.get("rule api_rule", once(rule))
admin.get("special_days api_days", once(closure))
admin.get("term api_term", this_term)
admin.get("price api_price", once(price))
admin.get("opening_hours", main_branch)
admin.get("wording_of api_wording", "overdue")
admin.edit("rule", rule, period=14)
admin.edit("settings", due_soon_days=2)
admin.edit("wording_of", "overdue", subject="Overdue books")
admin.change("special_days_add term_add api_days_list api_term_list", **FAR_OFF)
admin.change("opening_hours", other_branch, always="")
admin.change("api_opening_hours", branch=its(other_branch, "name"), week=[])
admin.change("api_rule_list api_price_list", item_type=its(item_type, "name"), amount="20")
admin.rewrite("api_rule", rule, item_type=its(item_type, "name"), period=14)
admin.rewrite("api_days", closure, **FAR_OFF)
admin.rewrite("api_term", term, **FAR_OFF)
admin.rewrite("api_price", price, item_type=its(item_type, "name"), amount="30")
admin.rewrite("api_settings", due_soon_days=2)
admin.rewrite("api_wording", "overdue", subject="Overdue", body="Please bring back $items")
for name, record in {"rule": rule, "days": closure, "term": term, "price": price}.items():
    admin.delete(f"api_{name}", record)

desk = Table("circulation", "desk", first=several(reserve, 20))
desk.get("which_rule api_which_rule", barcode=barcode)
desk.get("course_add api_course_list")
desk.get("reserves course api_course", taught)
Table("circulation", VISITOR).get("courses api_reading_lists")
Table("circulation", VISITOR).get("reading_list", taught)
desk.change("course_add api_course_list", name="Torts", term=this_term)
desk.rewrite("api_course", course, name="Contracts", term=this_term)
desk.delete("api_course", course)
desk.step("reserves", "add", taught, copy=barcode)
desk.change("api_reserve_add", taught, barcode=barcode)
desk.delete("api_reserve", reserve)
