"""A reader's own reading and suggestions, and the staff's pages about suggestions."""

from benchmarks.visits.cast import Cast
from benchmarks.visits.props import new_name, once, reader, title
from benchmarks.visits.tables import VISITOR, Table, its
from benchmarks.visits.timing import REPORT, SEARCH
from readers.models import Reader
from recommender.models import ThemedShelf
from recommender.personal.opinions import say
from recommender.shelves.stocking import save_shelf

THEME = {"class_numbers": "A, B, D"}


def with_opinions(cast: Cast) -> Reader:
    for _ in range(5):
        say(reader=cast.the(reader), title=cast.title(), saved=True, stars=4)
    return cast.the(reader)


def a_subject(cast: Cast) -> str:
    return (cast.title().subject_list or ["History"])[0].split("--")[0][:40]


@once
def shelf(cast: Cast) -> ThemedShelf:
    return save_shelf(shelf=ThemedShelf(name="Ideas", **THEME), actor=None)


Table("", VISITOR, label="visitor").get("home")

mine = Table("", reader)
mine.get("history interests preferences neighbours")
mine(first=with_opinions).get("lists")
mine(by_script=True).post("opinion", title, saved="true")
mine(statuses=(302,), may_grow=SEARCH).post("interests", typed=a_subject)
mine(statuses=(302,)).post("preferences", personalised="on", public_name=new_name)

mine = Table("recommender", reader)
mine.get("api_suggestions")
mine(first=with_opinions).get("api_opinions")
mine.post("api_opinions", record_id=its(title, "record_id"), stars=5)
mine(first=shelf).get("api_shelves")
mine.get("my_shelf api_shelf", shelf)
mine("strip", by_script=True).get("my_shelf", shelf)

staff = Table("recommender", "cataloguer")
staff.get("shelves add_shelf")
staff.get("edit_shelf", shelf)
staff.batch().change("edit_shelf", shelf, name="Ideas", **THEME)  # it reads the whole catalogue

admin = Table("recommender", "admin")
admin.get("training evaluation")
admin(may_grow=REPORT).get("outcomes")
admin.change("training evaluation")
