"""The figure check, on each way in which the model's words reach a customer."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from agents.chats import notices
from agents.chats.ask import one_shots
from policies.models import AskSettings
from tests.agents.chats.chatting import CITED, DRAFT, DRAFTING, QUESTION, choose, last_result, start, worked
from tests.agents.drafting import set_mode, suggestion_of
from tests.agents.driving import QUOTE, handed_off, proposal, reply, said_by_ai, work
from tests.agents.fixing import using
from tests.factories import ArticleFactory, TicketFactory
from tests.scripted_api import sections

RIGHT, WRONG = "Choose Resume, and wait ten minutes.", "Choose Resume, and wait 45 minutes."


@pytest.fixture
def article(product):
    body = f"Files stop syncing and the tray icon is grey. {QUOTE} It takes 10 minutes."
    return ArticleFactory(product=product, key="sync_paused", body=body)


def test_a_figure_in_no_source_is_named_and_repaired(claude, ticket):
    claude.script(proposal(reply=WRONG), proposal(reply=RIGHT))
    work()

    assert "45 minutes" in sections(claude.requests[1])["desk_state"]["faults_in_your_last_answer"][0]
    assert said_by_ai(ticket) == [RIGHT]


@pytest.mark.parametrize(
    "changes", [{"reply": WRONG}, {"lead_in": WRONG}, {"question": "Is it 45 GB?", "confidence": 0.5}]
)
def test_a_second_wrong_figure_is_handed_off(claude, ticket, changes):
    claude.script(*[proposal(**changes)] * 2)
    work()
    assert (handed_off(ticket), said_by_ai(ticket)) == ("ungrounded", [])


def test_an_article_that_is_not_cited_is_no_source(claude, ticket):
    ArticleFactory(product=ticket.product, key="other", body="A grey tray icon stops syncing for 45 minutes.")
    claude.script(*[proposal(reply=WRONG)] * 2)
    work()
    assert "45 minutes" in str(sections(claude.requests[0])["knowledge_base_data"])
    assert handed_off(ticket) == "ungrounded"


def test_the_next_rows_figure_is_repaired(claude, product, customer):
    table = "| Link | Wait |\n|---|---|\n| Cable | 10 minutes |\n| Mobile | 45 minutes |"
    body = f"Files stop syncing and the tray icon is grey. {QUOTE}\n\n{table}"
    ArticleFactory(product=product, key="sync_paused", body=body)
    ticket = TicketFactory(product=product, actor=customer)
    claude.script(proposal(reply="On cable, wait 45 minutes."), proposal(reply="On cable, wait 10 minutes."))
    work()

    assert "10 minutes" in sections(claude.requests[1])["desk_state"]["faults_in_your_last_answer"][0]
    assert said_by_ai(ticket) == ["On cable, wait 10 minutes."]


@pytest.mark.parametrize(
    ("text", "is_sent"), [("See article KB-60-days-4711.", True), ("You have 60 days.", False)]
)
def test_a_cited_articles_key_may_be_named_and_supports_nothing_else(claude, ticket, article, text, is_sent):
    article.key = "kb-60-days-4711"
    article.save()
    claude.script(
        *[proposal(reply=text, citations=[{"article_key": article.key, "quote": QUOTE}])] * (2 - is_sent)
    )
    work()
    assert said_by_ai(ticket) == ([text] if is_sent else [])


def test_the_customers_file_is_a_source(claude, article, customer):
    log = SimpleUploadedFile("sync.log", b"paused with error 0x80071A90")
    ticket = TicketFactory(product=article.product, actor=customer, files=[log])
    claude.script(proposal(reply="Error 0x80071A90 means that it is paused."))
    work()
    assert said_by_ai(ticket) == ["Error 0x80071A90 means that it is paused."]


def test_a_look_up_is_a_source(claude, ticket):
    text = f"Your ticket #{ticket.pk} was opened on {ticket.created_at:%d %B %Y}."
    claude.script(using(tool="ticket_status", arguments={}), proposal(reply=text))
    work()
    assert said_by_ai(ticket) == [text]


def test_a_runbook_is_a_source_after_its_step_has_passed(claude, ticket, sync):
    sync.add_runbook(
        [{"id": "wait", "say": "Wait 25 seconds."}, {"id": "restart", "say": "Restart the app."}]
    )
    answer = proposal(reading="question", reply="Yes, 25 seconds again.")
    claude.script(proposal(), proposal(reading="not_helped"), answer)
    work()
    reply(ticket, "No luck.")
    reply(ticket, "Do I wait again?")
    assert said_by_ai(ticket)[-1] == "Yes, 25 seconds again."


def test_a_translation_with_another_figure_is_dropped(claude, ticket, sync):
    sync.add_runbook([{"id": "wait", "say": "Wait 25 seconds."}])
    claude.translations = {"Wait 25 seconds.": "Warten Sie 25 Minuten."}
    claude.script(proposal(customer_language="German"))
    work()
    assert said_by_ai(ticket) == ["Wait 25 seconds."]


def test_a_draft_is_repaired(claude, product, article, customer):
    set_mode(product, "draft")
    ticket = TicketFactory(product=product, actor=customer)
    claude.script(proposal(reply=WRONG), proposal(reply=RIGHT))
    work()
    assert suggestion_of(ticket).body == RIGHT


@pytest.mark.parametrize(("second", "shown"), [(RIGHT, RIGHT), (WRONG, str(notices.NO_ANSWER()))])
def test_ask_repairs_once(claude, article, customer, second, shown):
    AskSettings(router_enabled=True).save()
    route = {"domain": "kb_answer", "confidence": 0.9, "reason": "You are owed 45 euros."}
    claude.script(
        route, *({"citations": CITED, "confidence": 0.9, "answer": each} for each in (WRONG, second))
    )

    result = worked(one_shots.ask(actor=customer, product=article.product, question=QUESTION)).result

    assert (result["answer"], result["metadata"]["router_decision"]["reason"]) == (
        shown,
        "Chosen by the router.",
    )


def test_a_chat_repairs_once_and_then_drafts_a_ticket(claude, article, customer):
    claude.script(*[choose("propose_solution", citations=CITED, reply=WRONG)] * 2, *DRAFTING)
    chat = start(customer, article.product)

    allowed = [sections(request)["desk_state"]["allowed_actions"] for request in claude.requests[:3]]
    assert ["propose_solution" in each for each in allowed] == [True, True, False]
    assert "45 minutes" in last_result(claude.requests[1])["error"]
    assert not chat.steps.filter(text__contains="45")


@pytest.mark.parametrize(
    "script",
    [
        [choose("clarify"), {"question": "Did you pay the 45 euros?"}],
        [choose("write_draft"), DRAFT | {"body": "I paid 45 euros."}],
        [choose("web_search", query="grey icon error 4501")],
    ],
)
def test_a_chats_other_texts_are_checked(claude, article, customer, script):
    AskSettings(web_search=True).save()
    claude.script(*script, choose("abort"))
    start(customer, article.product)
    assert "figure" in last_result(claude.requests[-1])["error"]
