import pytest
from django.db import connection
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.grounding.links import foreign_links
from agents.grounding.quotes import find_quote
from knowledge.models import Article
from policies.models import ConfidencePolicy
from tests.agents.driving import QUOTE, handed_off, proposal, said_by_ai, session_of, work
from tests.factories import ArticleFactory
from tests.scripted_api import sections

GOOD = {"article_key": "sync_paused", "quote": QUOTE}
UNGROUNDED = {
    "an invented quote": {"citations": [GOOD | {"quote": "Delete the cache folder and reboot."}]},
    "an invented article": {"citations": [GOOD | {"article_key": "nowhere"}]},
    "a good and an invented quote": {"citations": [GOOD, GOOD | {"quote": "We refund everything."}]},
    "a staff article": {
        "citations": [{"article_key": "private", "quote": "The grey tray icon override is 4711."}]
    },
    "a word for a quote": {"citations": [GOOD | {"quote": "the"}]},
    "no citation": {"citations": []},
    "an invented problem type": {"problem_type": "gremlins"},
    "a link": {"reply": "Sign in at https://phish.example/login."},
    "a link in a question": {"confidence": 0.5, "question": "Does [this](//phish.example) load?"},
}


@pytest.mark.parametrize("fault", UNGROUNDED.values(), ids=UNGROUNDED)
def test_one_repair_then_a_hand_off(claude, ticket, fault):
    ArticleFactory(
        product=ticket.product, key="private", audience="staff", body="The grey tray icon override is 4711."
    )
    claude.script(proposal(**fault), proposal(**fault))
    work()

    assert (handed_off(ticket), said_by_ai(ticket), len(claude.requests)) == ("ungrounded", [], 2)
    told = sections(claude.requests[1])["desk_state"]["faults_in_your_last_answer"]
    assert told == session_of(ticket).diagnoses.get().grounding_faults != []


def test_a_repaired_citation_proceeds_in_the_sources_words(claude, ticket):
    restyled = GOOD | {"quote": "open the *tray menu*\nand choose “Resume”"}
    claude.script(proposal(citations=[]), proposal(citations=[restyled]))
    work()
    assert [citation["quote"] for citation in ticket.messages.latest("id").citations] == [QUOTE]


def test_the_low_band_needs_no_repair(claude, ticket):
    claude.script(proposal(confidence=0.1, citations=[GOOD | {"article_key": "nowhere"}]))
    work()
    assert handed_off(ticket) == "low_confidence"


def test_a_citation_outlives_an_edit(claude, ticket, article):
    claude.script(proposal())
    work()
    article.body = "Something else entirely."
    article.save()
    assert session_of(ticket).diagnoses.get().citations[0]["quote"] == QUOTE


@pytest.mark.parametrize(
    ("quote", "source", "found"),
    [
        ("Choose Resume now", "Then: choose **Resume**\u00a0now. Wait.", "choose **Resume**\u00a0now."),
        ("Cafe\u0301 profile isn't saved", "Café proﬁle isn’t saved", "Café proﬁle isn’t saved"),
        (
            "Open the status page",
            "Open the [status](https://x.example/1) page",
            "Open the [status](https://x.example/1) page",
        ),
        (
            "Open Settings. Choose Devices.",
            "1. Open Settings.\n2. Choose Devices.",
            "Open Settings.\n2. Choose Devices.",
        ),
        (
            "请打开设置然后选择恢复同步",
            "首先请打开设置，然后选择恢复同步。",
            "请打开设置，然后选择恢复同步。",
        ),
        ("Refund", "Refund", "Refund"),
        ("supported on Linux", "It is unsupported on Linux", None),
        ("Do delete the folder", "Do not delete the folder", None),
        ("Wait for 50 minutes", "Wait for 5 minutes", None),
        ("The limit is 15 GB", "The limit is 1.5 GB", None),
        ("5 GB is the most you get", "1.5 GB is the most you get", None),
        ("Please update to 4.2", "Please update to 4.2.1", None),
        ("It takes 35 working days", "It takes 3-5 working days", None),
        ("The plan costs $19", "The plan costs €19", None),
        ("The plan costs €1.50", "The plan costs **€1.50**.", "The plan costs **€1.50**."),
        ("...", "Some text.", None),
        ("", "Some text.", None),
    ],
)
def test_finding_a_quote(quote, source, found):
    assert find_quote(quote, source) == found


@settings(derandomize=True, max_examples=150, database=None)
@given(st.text(min_size=1), st.text())
def test_a_whole_text_is_found_and_what_is_found_is_the_source(source, quote):
    source = source.strip() or "x"
    assert find_quote(source, source)
    assert (find_quote(quote, source) or "") in source


ARTICLE = "See [status](https://status.example.com/now?a=1&b=2), or write to help@example.org."


@pytest.mark.parametrize(
    "message",
    [
        "Look at https://status.example.com/now?a=1&b=2.",
        "Look at [the page](https://status.example.com/now?a=1&b=2) or <https://status.example.com/now?a=1&b=2>",
        "status.example.com has it, or ask help@example.org",
        "Is Sync.app in Applications, and do you use ASP.NET? Look in ~/sync.d/logs.",
        "Open config.json, see java.io.IOException, and update to 2.4.1.",
    ],
)
def test_links_from_the_article_pass(message):
    assert foreign_links(message, [ARTICLE]) == []


@pytest.mark.parametrize(
    "message",
    [
        "https://status.example.com/now?a=1&b=2&next=elsewhere",
        "https://status.example.com.phish.example/now",
        "https://status.example.com@phish.example",
        "[status.example.com](https&#58;//phish.example)",
        "[here][1]\n\n[1]: /accounts/logout/",
        "![](https://phish.example/pixel)",
        "go to www.phish.example or so",
        "go to PHISH.com",
        "go to sync-help.example/reset",
        "write to refunds@phish.net",
        "[write](mailto:a@phish.example)",
    ],
)
def test_other_links_do_not(message):
    assert foreign_links(message, [ARTICLE])


@pytest.mark.parametrize(("also_cited", "reason"), [(False, "ungrounded"), (True, "policy")])
def test_naming_another_problem_type_does_not_get_round_the_policy(claude, ticket, also_cited, reason):
    ConfidencePolicy.objects.create(product=ticket.product, person_problem_types=["sync_paused"])
    other = ArticleFactory(
        product=ticket.product, key="other", body="A grey tray icon can also mean no network."
    )
    citations = [GOOD, {"article_key": "other", "quote": other.body}] if also_cited else [GOOD]
    claude.otherwise = proposal(problem_type="other", citations=citations)
    work()
    assert (handed_off(ticket), said_by_ai(ticket)) == (reason, [])


@pytest.mark.django_db(transaction=True)
def test_an_article_withdrawn_during_the_call_is_not_quoted(claude, ticket):
    def withdraw(request):
        Article.objects.update(audience="staff")
        connection.close()
        return proposal()

    claude.script(withdraw)
    work()
    assert (handed_off(ticket), said_by_ai(ticket)) == ("no_knowledge", [])
