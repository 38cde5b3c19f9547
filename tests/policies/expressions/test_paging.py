import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.expressions import paging
from tests.policies.expressions.seeded import seeded

VALUES = st.recursive(
    st.integers(0, 1),
    lambda inner: (
        st.lists(inner) | st.lists(inner).map(paging.Page) | st.dictionaries(st.sampled_from("a0"), inner)
    ),
    max_leaves=6,
)


@pytest.mark.parametrize(
    ("answer", "pages"),
    [
        ({"data": [1], "has_more": True}, [["data"]]),
        ({"results": [], "next": "https://api.example.com/?page=2"}, [["results"]]),
        ({"data": {"edges": [1], "pageInfo": {"hasNextPage": True}}}, [["data", "edges"]]),
        ({"data": {"items": [1]}, "meta": {"total": 2}}, [["data", "items"]]),
        ({"_embedded": {"orders": [1]}, "_links": {"next": {"href": "/2"}}}, [["_embedded", "orders"]]),
        ({"issues": [1], "startAt": 0, "total": 2}, [["issues"]]),
        ({"items": [1], "total_pages": 2}, [["items"]]),
        ({"data": [{"tags": [1]}], "next_cursor": "x"}, [["data"]]),
        ({"data": [1], "has_more": False, "next_cursor": None, "total_count": 1, "total_pages": 1}, []),
        ({"lines": [1], "total": 1900, "next": "2026-06-01"}, []),
    ],
)
def test_a_page_is_recognised_by_what_stands_beside_it(answer, pages):
    assert paging.paths(paging.mark(answer)) == pages


def test_a_header_marks_the_answer_s_list():
    assert [paging.paths(paging.mark(each, has_more=True)) for each in ([1], {"a": [1]})] == [[[]], [["a"]]]


@seeded
@given(VALUES)
def test_pages_outlast_being_stored(value):
    restored = paging.restore(*json.loads(json.dumps([value, paging.paths(value)])))

    assert (restored, paging.paths(restored)) == (value, paging.paths(value))


def test_a_megabyte_of_paged_lists_is_restored():
    pages = [[place, "a"] for place in range(40_000)]

    assert paging.paths(paging.restore([{"a": []}] * 40_000, pages)) == pages
