"""Titles, copies, labels, stocktakes, and what readers ask the library to buy."""

from benchmarks.visits.cast import Cast
from benchmarks.visits.props import (
    after,
    barcode,
    main_branch,
    new_name,
    once,
    reader,
    several,
    shelved,
    title,
)
from benchmarks.visits.tables import VISITOR, Table, its
from benchmarks.visits.timing import BATCH, REPORT, SEARCH
from catalog.copies import change_copies
from catalog.models import Copy, PurchaseRequest, Stocktake, Title
from catalog.purchases import request_purchase
from catalog.stocktakes import record_scans, start_stocktake
from catalog.titles import add_title, withdraw_title
from readers.services import account_of

BOX = 24  # of books


def twin(cast: Cast) -> Title:
    """`title`, catalogued again."""
    of = cast.the(title)
    again = Title(title=of.title, author=of.author, year=of.year)
    return add_title(title=again, copies=[Copy(branch=cast.branch)], actor=None)


def new_copy(cast: Cast) -> Copy:
    return cast.the(twin).copies.get()


def withdrawn_copy(cast: Cast) -> Copy:
    copy = new_copy(cast)
    change_copies(copies=[copy], changes={"status": Copy.Status.WITHDRAWN}, actor=None)
    return copy


def box(cast: Cast) -> str:
    following = Copy.objects.filter(pk__gte=cast.the(shelved).pk).order_by("pk")
    return "\n".join(following.values_list("barcode", flat=True)[:BOX])


def stocktake(cast: Cast) -> Stocktake:
    started = start_stocktake(stocktake=Stocktake(branch=cast.branch), actor=None)
    record_scans(stocktake=started, barcodes=box(cast).split(), actor=None)
    return started


def wish(cast: Cast) -> PurchaseRequest:
    return request_purchase(user=account_of(cast.the(reader)), title=new_name(cast))


under_way = once(stocktake)
words = {field: its(title, field) for field in ("title", "author")}

visitor = Table("catalog", VISITOR)
visitor.get("shelf", title)
visitor("strip", by_script=True).get("shelf", title)
visitor.get("citation", title, "ris")

staff = Table("catalog", "cataloguer")
staff.get("add_title batch_edit labels stocktakes")
staff.get("edit_title add_copies", title)
staff.get("edit_copy", shelved)
staff(may_grow=SEARCH).get("already_held", **words)
staff(may_grow=SEARCH).get("find_duplicate", title)
staff(may_grow=REPORT, first=several(twin, 26)).get("duplicates")
staff.get("merge", title, twin)
staff.change("merge", title, twin)
staff.change("add_title", **words, branch=main_branch, unlabelled=2, status="available")
staff.edit("edit_title", title, publisher=new_name)
staff.edit("add_copies", twin, unlabelled=2)
staff.edit("edit_copy", shelved, location=new_name)
staff.change("withdraw_title", twin)
staff.change("restore_title", after(withdraw_title, "title", twin))
staff.change("withdraw_copy", new_copy)
staff.change("restore_copy", withdrawn_copy)
staff.change("batch_edit", copies=box, location=new_name)
staff(holding="%PDF").post("labels", copies=box, kind="barcode", paper="a4")

staff.change("stocktakes", branch=main_branch)
staff.get("stocktake", under_way)
staff(by_script=True).change("stocktake", under_way, barcodes=barcode)
staff(may_grow=BATCH, repeats=2).get("stocktake_findings", under_way)  # of a whole branch
staff.change("delete_stocktake", stocktake)

staff(first=several(wish, 31)).get("wanted")
staff.change("decide", its(wish, "wanted"), state="ordered")
mine = Table("catalog", reader)
mine(first=wish).get("my_requests")
mine.change("my_requests", title=new_name)
mine.change("remove_request", wish)
