from itertools import product as pairs

import pytest

from agents.grounding.citations import ground
from agents.grounding.local_answers import cite, quote_article
from agents.grounding.sources import Citation
from knowledge.passages import MAX_WINDOW, split_body
from tests.knowledge.ranked import ALL, document

HEADER = "| Part | Weight | Repair price | Fault |\n|---|--:|--:|---|\n"
NAMES = [
    a + b + c
    for a, b, c in pairs(["Ka", "Lo", "Mi", "Nu", "Pe", "Ro"], "bdfgkt", ["an", "el", "ik", "ox", "um", "yr"])
]
ROWS = [f"| {name} | {n % 13} kg | {n % 17} EUR | TX-{2000 + n} |" for n, name in enumerate(NAMES)]
BODY = (
    "Ask us what the repair price of a part is.\n\n## Workshop\n\nPrices with tax:\n\n"
    + HEADER
    + "\n".join(ROWS)
)
PRICES = document("prices", "Repair prices", BODY)
ABOVE = "## Workshop\n\nPrices with tax:\n\n" + HEADER


@pytest.mark.parametrize("query", [f"What is the repair price of a {NAMES[-3]}?", "It stops with TX-2213."])
def test_a_row_deep_in_a_table_is_shown_under_its_header(rank, query):
    hit = rank([*ALL, PRICES], query)[0]
    (shown,) = hit.passages
    assert hit.passage == ABOVE + ROWS[-3]
    assert shown.startswith(ABOVE) and ROWS[-3] in shown and len(shown) <= MAX_WINDOW
    assert set(shown.removeprefix(ABOVE).splitlines()) < set(ROWS)
    assert hit.is_excerpt


def test_rows_far_apart_are_all_shown(rank):
    hit = rank([PRICES], f"Is a {NAMES[1]} dearer to repair than a {NAMES[-1]}?")[0]
    assert hit.passage == f"{ABOVE}{ROWS[1]}\n{ROWS[-1]}"
    assert [HEADER in part for part in hit.passages] == [True, True]


def test_the_local_reasoner_answers_with_the_row_and_only_what_was_shown_can_be_quoted(rank):
    hits = rank([PRICES], f"What is the repair price of a {NAMES[-3]}?")
    assert quote_article(hits[0]).endswith(HEADER + ROWS[-3])
    grounding = ground([cite(hits[0]), Citation(article_key="prices", quote=ROWS[0])], hits)
    assert [NAMES[-3] in each["quote"] for each in grounding.citations] == [True]
    assert len(grounding.invented) == 1


@pytest.mark.parametrize("edge", ["|", ""])
@pytest.mark.parametrize("words", [40, 100, 400])
def test_a_row_is_never_cut(edge, words):
    lines = [
        "Name | Advice",
        "--- | ---",
        *(f"{name} | {'Try it. ' * (words // 2)}Done" for name in NAMES[:9]),
    ]
    lines = [f"{edge}{line}{edge}" for line in lines]
    assert [line for passage in split_body("\n".join(lines)) for line in passage.splitlines()] == lines


@pytest.mark.parametrize("label", ["### {}", "**{}**", "{}\n---"])
def test_an_excerpt_says_which_section_it_is_from(rank, label):
    filler = "Pick the colours and the fonts that you like.\n\n" * 150
    mac, windows = label.format("macOS"), label.format("Windows")
    steps = f"```\n# a comment\n```\n\n{filler}Empty the keychain cache.\n\n{filler}"
    article = document("setup", "Setup", f"# Install\n\n{windows}\n\n{filler}{mac}\n\n{steps}")
    hit = rank([article], "empty the keychain cache")[0]
    for text in (hit.passage, *hit.passages):
        assert text.startswith(f"# Install\n\n{mac}\n\n") and "keychain" in text
        assert "Windows" not in text and "comment" not in text


def test_what_follows_a_tab_is_not_shown_under_its_label(rank):
    filler = "\n\n".join(["This holds on every computer. " * 20] * 20)
    body = f"## Install\n\n### Linux\n\n**Note**\n\nUse apt.\n\n* * *\n\n{filler}\n\nPelicans nest here."
    (hit,) = rank([document("guide", "Guide", body)], "Where do pelicans nest?")
    assert hit.passage.startswith("## Install\n\n")
    assert "Linux" not in hit.passage


def test_the_passage_with_the_code_is_shown_however_well_another_matches_the_words(rank):
    story = "My uploads stop halfway and the photos never arrive. "
    filler = "\n\n".join(["This holds on every computer. " * 20] * 20)
    body = f"{story * 12}\n\n{filler}\n\nQT-88 means that the clock is wrong."
    (hit,) = rank([document("guide", "Guide", body)], story + "It shows QT-88.")
    assert "QT-88" in hit.passage
