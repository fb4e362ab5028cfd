import pytest

from catalog.models import Copy
from catalog.search import Filters, search
from catalog.search.facets import facets_of
from library.core.models import Branch
from tests.catalog.books import book, found


@pytest.fixture
def annex(library):
    annex = Branch.objects.create(name="Annex")
    book("Sea one", language="fre", year=1994, class_number="I565", copies=[{}, {"branch": annex}])
    book("Sea two", language="French", year=2001, class_number="K565", copies=[{"branch": annex}])
    book("Sea three", language="zh-Hans", year=1999, class_number="I247")
    Copy.objects.filter(branch=annex, title__title="Sea one").update(status="on_loan")
    return annex


def counted(typed, **chosen):
    filters = Filters(**chosen)
    facets = facets_of(search(typed, filters).matches, filters)
    return {
        facet.name: {choice.label: choice.titles for choice in facet.choices} for facet in facets
    }


def test_facets_count_titles(annex):
    assert counted("sea") == {
        "availability": {"On the shelf": 2, "On loan": 1},
        "branch": {"Annex": 2, "Main": 1},
        "main_class": {"I Literature": 2, "K History and geography": 1},
        "language": {"French": 2, "Chinese": 1},
        "decade": {"2000–2009": 1, "1990–1999": 2},
    }


@pytest.mark.parametrize("typed", ["sea", "", "seaa"])
def test_filters_narrow_a_search_or_the_whole_catalogue(annex, typed):
    assert found(typed, Filters(language="French", decade=1990)) == ["Sea one"]
    assert sorted(found(typed, Filters(main_class="I"))) == ["Sea one", "Sea three"]
    assert found(typed, Filters(availability="on_shelf", branch=annex.pk)) == ["Sea two"]
    assert found(typed, Filters(availability="on_loan", decade=1990)) == ["Sea one"]


def test_a_class_letter_is_named_by_the_scheme_in_use(library):
    book("Torts", class_number="K923", copies=[{"call_number": "K923 .P7 1984"}])
    assert counted("torts")["main_class"] == {"K Law": 1}


def test_a_filter_that_leaves_nothing_does_not_respell_the_query(annex):
    book("Sea tree", language="de")
    assert found("sea three", Filters(language="German")) == []


def test_the_page_costs_the_same_queries_however_many_results(
    annex, client, django_assert_max_num_queries
):
    with django_assert_max_num_queries(8):
        page = client.get("/catalogue/?q=sea&language=French&branch=nonsense").text
    assert "2 titles" in page
    assert 'href="?q=sea&amp;language=French&amp;decade=1990"' in page
    for number in range(18):
        book(f"Sea {number}", language="fre", year=1900 + 5 * number, copies=[{}])
    with django_assert_max_num_queries(8):
        assert "20 titles" in client.get("/catalogue/?q=sea&language=French").text
