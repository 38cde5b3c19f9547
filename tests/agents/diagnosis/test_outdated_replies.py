"""No reply is sent with what its article no longer says, however long it has waited."""

import pytest

from agents import audit
from agents.chats import actions as chats
from agents.chats.ask import one_shots
from agents.grounding import freshness
from agents.models import Session
from agents.runner import Turn
from agents.tools import executor
from knowledge.models import Article
from tests.agents.chats.chatting import CITED, choose
from tests.agents.drafting import heard_by_customer, page, press, suggestion_of
from tests.agents.driving import QUOTE, proposal, reply, said_by_ai, work
from tests.factories import ArticleFactory, TicketFactory
from tests.scripted_api import sections

HOW = "Open Billing and choose Return."
BODY = f"{HOW} You can return a device within 30 days.\n\nOur shop is in Leeds."
DRAFT = "Open Billing and choose Return. You have 30 days to return it."
CORRECTED = BODY.replace("30", "7")


@pytest.fixture(autouse=True)
def _the_audit_stays_clean(db):
    yield
    assert audit.violations() == []


@pytest.fixture
def returns(product):
    return ArticleFactory(product=product, key="returns", title="Return a device", body=BODY)


@pytest.fixture
def desk(signed_in, staff):
    return signed_in(staff)


@pytest.fixture
def called(returns, customer, staff):
    question = {"subject": "Return", "body": "Can I return my device?"}
    return TicketFactory(product=returns.product, actor=staff, caller_email=customer.email, **question)


@pytest.fixture
def drafted(claude, desk, called):
    def draft(text=DRAFT, quote=HOW):
        cited = [{"article_key": "returns", "quote": quote}]
        claude.script(proposal(problem_type="returns", citations=cited, reply=text))
        press(desk, called, "draft")
        work()
        return suggestion_of(called)

    return draft


def edit(article, **fields):
    vars(article).update(fields)
    article.save()


@pytest.mark.parametrize("has_snapshot", [True, False])
@pytest.mark.parametrize("quote", [HOW, "You can return a device within 30 days."])
def test_a_corrected_figure_is_sent_in_no_way(
    drafted, desk, called, returns, api, staff, quote, has_snapshot
):
    draft = drafted(quote=quote)
    if not has_snapshot:
        Session.objects.update(memory={})
    assert "Send as it is" in page(desk, called)
    edit(returns, body=CORRECTED)

    assert "This draft is outdated" in page(desk, called) and "Send as it is" not in page(desk, called)
    assert api(staff).get(f"/api/tickets/{called.pk}/session").json()["suggestion"]["is_outdated"]
    assert press(desk, called, f"send-draft:{draft.pk}").status_code == 409
    for body in (DRAFT, f"Hello!\n{DRAFT}", DRAFT.replace("You have", "There are")):
        assert api(staff).post(f"/api/tickets/{called.pk}/messages", {"body": body}).status_code == 409
    press(desk, called, f"edit-draft:{draft.pk}")
    refused = press(desk, called, "reply", body="Good news: 30 days remain!")
    assert refused.status_code == 409 and refused.context["draft"]["body"] == "Good news: 30 days remain!"
    assert heard_by_customer(called) == []

    press(desk, called, "reply", body=DRAFT.replace("30", "7"))
    [sent] = heard_by_customer(called)
    assert [each["quote"] for each in sent.citations] == ([HOW] if quote == HOW else [])


@pytest.mark.parametrize(
    ("text", "body"),
    [
        (DRAFT, BODY.replace("can return", "cannot return")),
        (DRAFT, BODY.replace("Billing", "Orders")),
        (DRAFT, BODY.replace("30", "3.0")),
        (DRAFT, BODY.replace("30 days", "~~30 days~~")),
        (DRAFT, f"{BODY}\n\nThis offer has ended."),
        (DRAFT, BODY.replace(" You can", " Erase everything first. You can")),
        ("You have a month to send it back.", CORRECTED),
        ("Sie haben dreißig Tage Zeit.", CORRECTED),
    ],
)
def test_other_edits_that_matter(drafted, desk, called, text, body):
    drafted(text)
    Article.objects.update(body=body)
    assert press(desk, called, "reply", body=text).status_code == 409


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"examples": ["send it back"], "title": "Returning a device"},
        {"key": "device_returns"},
        {"body": BODY.replace("a device", "your device").replace("Open", "Please open")},
        {"body": BODY.replace("Billing", "**Billing**").replace(" within", "\nwithin")},
        {"body": BODY.replace("Leeds", "York") + "\n\nParking is free."},
    ],
    ids=str,
)
def test_an_edit_that_does_not_matter_blocks_nothing(drafted, desk, called, returns, change):
    draft = drafted()
    edit(returns, **change)
    press(desk, called, f"send-draft:{draft.pk}")
    [sent] = heard_by_customer(called)
    assert [(each["key"], each["title"]) for each in sent.citations] == [(returns.key, returns.title)]


LONG = BODY + "".join(f"\n\nThe warehouse keeps crates on shelf {number}." for number in range(400))


def test_a_long_article_is_neither_read_again_nor_stored_unless_it_changes(drafted, returns, monkeypatch):
    edit(returns, body=LONG)
    monkeypatch.setattr(freshness, "document_of", lambda article: pytest.fail("The article was read again."))
    assert len(str(drafted().session.memory)) < len(LONG) / 2


@pytest.mark.parametrize(("added", "status"), [("Returns have ended.", 409), ("Parking is free.", 200)])
def test_what_is_added_outside_the_excerpt_counts_too(drafted, desk, called, returns, added, status):
    edit(returns, body=LONG)
    drafted()
    edit(returns, body=f"{LONG}\n\n{added}")
    assert press(desk, called, "reply", body=DRAFT).status_code == status


def test_the_old_text_in_the_reply_box_is_refused_after_drafting_again(drafted, desk, called, returns):
    drafted()
    edit(returns, body=CORRECTED)
    new = drafted(DRAFT.replace("30", "7"))

    assert press(desk, called, "reply", body=f"{DRAFT}\n\n{new.body}").status_code == 409
    press(desk, called, f"send-draft:{new.pk}")
    assert [each.body for each in heard_by_customer(called)] == [new.body]


def test_staff_may_still_say_it_in_their_own_words(drafted, desk, called, returns):
    draft = drafted()
    edit(returns, body=CORRECTED)
    press(desk, called, f"discard-draft:{draft.pk}")
    assert press(desk, called, "reply", body="As an exception, take 30 days.").status_code == 200


@pytest.fixture
def edited_during_a_call(monkeypatch, article):
    edit(article, body=f"{article.body} Then wait 30 minutes.")
    ask = Turn.ask

    def ask_slowly(turn, task, **options):
        answer = ask(turn, task, **options)
        if task.prompt != "route":
            edit(article, body=article.body.replace("30", "7"))
        return answer

    monkeypatch.setattr(Turn, "ask", ask_slowly)


OLD, NEW = (f"Choose Resume and wait {minutes} minutes." for minutes in (30, 7))


def test_a_ticket_is_answered_again_after_an_edit_during_the_call(claude, ticket, edited_during_a_call):
    claude.script(proposal(reply=OLD), proposal(reply=NEW))
    work()
    assert said_by_ai(ticket) == [NEW]


def test_so_is_a_question(claude, customer, product, edited_during_a_call):
    claude.script(*({"citations": CITED, "confidence": 0.9, "answer": text} for text in (OLD, NEW)))
    asked = one_shots.ask(actor=customer, product=product, question="Why is the tray icon grey?")
    work()
    asked.refresh_from_db()
    assert asked.result["answer"] == NEW


def test_so_is_a_chat(claude, customer, product, article, monkeypatch):
    edit(article, body=f"{article.body} Do not restart.")

    ask = Turn.ask

    def ask_slowly(turn, task, **options):
        answer = ask(turn, task, **options)
        edit(article, body=article.body.replace("Do not restart", "Then restart"))
        return answer

    monkeypatch.setattr(Turn, "ask", ask_slowly)
    texts = ["Choose Resume, and do not restart.", "Choose Resume, then restart."]
    claude.script(*(choose("propose_solution", citations=CITED, reply=text) for text in texts))
    chat = chats.start(actor=customer, product=product, question="Why is the tray icon grey?")
    work()
    assert [step.text for step in chat.steps.filter(kind="solution")] == texts[1:]


@pytest.fixture
def edited_during_a_check(monkeypatch, article):
    run = executor.run

    def run_slowly(call, **options):
        edit(article, body=article.body.replace("30", "7"))
        return run(call, **options)

    def arrange():
        edit(article, body=f"{article.body} Then wait 30 minutes.")
        monkeypatch.setattr(executor, "run", run_slowly)

    return arrange


def test_a_solution_that_waits_for_a_check_is_written_again(claude, ticket, sync, edited_during_a_check):
    sync.add_check()
    edited_during_a_check()
    claude.script(proposal(reply=OLD), proposal(reply=NEW))
    work()
    assert said_by_ai(ticket) == [NEW]
    assert ticket.messages.last().citations[0]["quote"] == QUOTE


def test_an_answer_that_waits_for_a_check_is_written_again(claude, ticket, sync, edited_during_a_check):
    sync.add_check()
    claude.script(proposal(), proposal(reading="done"))
    work()
    reply(ticket, "Done.")
    edited_during_a_check()
    claude.script(*(proposal(reading="question", reply=text) for text in (OLD, NEW)))
    claude.otherwise = proposal(reply="Look for the grey icon.")
    reply(ticket, "How long does it take?")
    assert sections(claude.requests[3])["desk_state"]["is_reply"]
    assert OLD not in "".join(said_by_ai(ticket))
