from hypothesis import given
from hypothesis import strategies as st

from knowledge.passages import MAX_RUN, MAX_WORDS, split_body

PIECES = [
    "word ",
    "An end. ",
    "\n",
    "\n\n",
    "\n## Heading\n",
    "同期",
    "。",
    "x" * 700,
    "é",
    "\t",
    "many words " * 40,
]


@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_passages_are_bounded_verbatim_slices_that_lose_only_white_space(body):
    rest = body
    for passage in split_body(body):
        assert 0 < len(passage) <= MAX_RUN
        assert len(passage.split()) <= MAX_WORDS
        assert rest.lstrip().startswith(passage)
        rest = rest.lstrip()[len(passage) :]
    assert not rest.strip()


def test_a_passage_ends_before_a_heading():
    first, second = "Some words here. " * 35, "## Next\n\n" + "More words there. " * 35
    assert split_body(f"{first}\n{second}") == [first.strip(), second.strip()]


def test_a_long_link_is_not_cut():
    link = "https://example.com/" + "a" * 1500
    assert link in split_body(f"See {link} for more.")[1]
