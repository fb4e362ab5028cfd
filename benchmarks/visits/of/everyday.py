"""What is asked most, and has a target: half the time of the fastest peer, or better."""

from benchmarks.visits.callers import Request
from benchmarks.visits.cast import Cast
from benchmarks.visits.timing import visit

OFTEN = 150


@visit("search_page", repeats=3 * OFTEN, target=35, may_grow=3)
def search_page(cast: Cast) -> Request:
    return cast.visitor.get("catalog:search", **cast.search())


@visit("search_api", repeats=OFTEN // 3, may_grow=3)
def search_api(cast: Cast) -> Request:
    return cast.visitor.get("catalog:api_titles", q=cast.search()["q"])


@visit("completions", repeats=OFTEN, may_grow=3)
def completions(cast: Cast) -> Request:
    return cast.visitor.get(
        "catalog:completions", q=cast.search()["q"][: cast.random.randint(2, 14)]
    )


@visit("title_page", repeats=OFTEN, target=8)
def title_page(cast: Cast) -> Request:
    return cast.visitor.get("title", cast.title().pk).expecting(holding="shelf-title")


@visit("title_page_signed_in", repeats=OFTEN, target=8)
def title_page_signed_in(cast: Cast) -> Request:
    return cast.portal().get("title", cast.title().pk)


@visit("portal_home_first_time", repeats=OFTEN // 3, target=25)
def portal_home_first_time(cast: Cast) -> Request:
    """It asks for the reader's interests, and records every suggestion as shown."""
    return cast.portal().get("home").expecting(holding="Suggested for you")


@visit("portal_home", repeats=OFTEN // 3, target=25)
def portal_home(cast: Cast) -> Request:
    home = cast.portal().get("home").expecting(holding="Suggested for you")
    home.send()
    return home


@visit("desk_find_and_lend", repeats=OFTEN, target=15)
def desk_find_and_lend(cast: Cast) -> list[Request]:
    return cast.find_and_lend(cast.staff("desk"), cast.borrower(), cast.copy_on_the_shelf())


@visit("api_checkout", repeats=OFTEN, target=15)
def api_checkout(cast: Cast) -> Request:
    card, barcode = cast.borrower().card_number, cast.copy_on_the_shelf().barcode
    return cast.staff_api("desk").post(
        "circulation:api_checkouts", card_number=card, barcode=barcode
    )


@visit("desk_return", repeats=OFTEN, target=10)
def desk_return(cast: Cast) -> Request:
    copy = cast.open_loan().copy
    assert copy
    return cast.take_back(cast.staff("desk"), copy)


@visit("api_return", repeats=OFTEN, target=5)
def api_return(cast: Cast) -> Request:
    copy = cast.open_loan().copy
    assert copy
    return cast.staff_api("desk").post("circulation:api_returns", barcode=copy.barcode)
