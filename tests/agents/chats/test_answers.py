"""Ask, the router, the registry, and the one-shot summary and draft."""

from dataclasses import replace

import pytest

from agents.chats import actions as chats
from agents.chats import notices
from agents.chats.ask import one_shots
from agents.chats.ask.router import classify_domain
from agents.grounding.conversation import PromptMessage
from agents.models import Chat
from agents.registry import enabled_domains
from agents.runner import Turn, search
from policies.models import AskSettings, ConfidencePolicy, KillSwitch
from support.errors import Refused
from tests.agents.chats.chatting import (
    CITED,
    DRAFT,
    DRAFTING,
    QUESTION,
    SOLVE,
    last_result,
    start,
    worked,
)
from tests.agents.driving import let_pass
from tests.agents.reasoners.test_provider import FINAL, TRANSIENT
from tests.scripted_api import error, message
from tickets.models import Ticket

ANSWER = {"citations": CITED, "confidence": 0.9, "answer": "Choose Resume in the tray menu."}


def routed(domain="helpdesk", confidence=0.9, reason="Something is broken."):
    return {"domain": domain, "confidence": confidence, "reason": reason}


@pytest.fixture
def ask(customer, article):
    def ask(question=QUESTION):
        chat = worked(one_shots.ask(actor=customer, product=article.product, question=question))
        assert chat.outcome == "answered"
        return chat.result

    return ask


@pytest.fixture
def router(db):
    AskSettings(router_enabled=True).save()


@pytest.mark.parametrize(
    ("confidence", "resolved", "shown"), [(0.75, True, True), (0.74, False, True), (0.39, False, False)]
)
def test_the_policy_says_whether_it_is_resolved_and_the_router_is_off(
    claude, ask, confidence, resolved, shown
):
    claude.script(ANSWER | {"confidence": confidence})
    result = ask()
    metadata = result["metadata"]
    assert (metadata["kb_resolved"], metadata["offer_helpdesk"]) == (resolved, not resolved)
    assert (result["answer"] == ANSWER["answer"], bool(result["citations"])) == (shown, shown)
    assert (metadata["router_decision"]["domain"], len(claude.requests)) == ("kb_answer", 1)


@pytest.mark.parametrize("spoilt", [{"citations": []}, {"answer": "Go to phish.com"}])
@pytest.mark.parametrize("is_repaired", [False, True])
def test_an_ungrounded_answer_gets_one_repair(claude, ask, spoilt, is_repaired):
    claude.script(ANSWER | spoilt, ANSWER if is_repaired else ANSWER | spoilt)
    result = ask()
    assert (result["metadata"]["kb_resolved"], result["answer"] == ANSWER["answer"]) == (
        is_repaired,
        is_repaired,
    )


def test_the_local_reasoner_is_never_certain(ask, product, monkeypatch):
    certain = [replace(hit, confidence=1) for hit in search.retrieve(product=product, query=QUESTION)]
    monkeypatch.setattr(search, "retrieve", lambda **_: certain)
    assert ask()["metadata"]["kb_resolved"]
    ConfidencePolicy.objects.create(product=product, high=1)
    assert not ask()["metadata"]["kb_resolved"]


def test_always_a_person_gets_the_offer_and_no_answer(claude, ask, product):
    ConfidencePolicy.objects.create(product=product, person_problem_types=["sync_paused"])
    claude.script(ANSWER)
    result = ask()
    assert (result["citations"], result["metadata"]["offer_helpdesk"]) == ([], True)


def test_a_dead_provider_leaves_the_offer(claude, customer, article):
    claude.otherwise = error(529)
    chat = one_shots.ask(actor=customer, product=article.product, question=QUESTION)
    for _ in range(3):
        chat = worked(chat)
        let_pass(8)
    assert (chat.outcome, chat.result["metadata"]["offer_helpdesk"]) == ("answered", True)
    assert chat.result["answer"] == str(notices.NOT_AVAILABLE())


def test_no_answer_is_said_only_after_a_look(claude, ask, article):
    claude.script(ANSWER | {"confidence": 0.1})
    assert ask()["answer"] == str(notices.NO_ANSWER())
    article.delete()
    assert (ask()["answer"], len(claude.requests)) == (str(notices.NO_ANSWER()), 1)


@pytest.mark.parametrize(("confidence", "offered"), [(0.6, True), (0.59, False)])
def test_the_routers_floor_and_its_trigger(claude, ask, router, customer, product, confidence, offered):
    claude.script(routed(confidence=confidence), ANSWER)
    assert ask()["metadata"]["offer_helpdesk"] == offered
    assert (Chat.objects.count(), Ticket.objects.count()) == (1, 0)

    claude.script(SOLVE, *DRAFTING)
    chat = start(customer, product)
    assert chat.session.trigger == ("llm_router" if offered else "customer")
    assert "given already" in last_result(claude.requests[3])["error"]


FAILURES = {
    **TRANSIENT,
    **{f"final {name}": reply for name, reply in FINAL.items()},
    "a refusal": message(routed(), stop_reason="refusal"),
    "confidence 85": routed(confidence=85),
    "an unknown domain": routed("billing"),
    "the ticket agent": routed("diagnosis"),
}


@pytest.mark.parametrize("failure", FAILURES.values(), ids=FAILURES)
def test_the_router_survives_anything_and_names_no_vendor(claude, ask, router, failure):
    claude.script(failure, ANSWER)
    metadata = ask()["metadata"]
    decision = metadata["router_decision"]
    assert (decision["domain"], decision["confidence"], metadata["kb_resolved"]) == ("kb_answer", 0, True)
    assert decision["reason"].startswith("The router") and "Anthropic" not in decision["reason"]


@pytest.mark.parametrize("reason", ["As Claude, I think so.", "See phish.com"])
def test_nor_does_its_model(claude, ask, router, reason):
    claude.script(routed(reason=reason), ANSWER)
    assert ask()["metadata"]["router_decision"] == routed(reason="Chosen by the router.")


def test_a_disabled_agent_is_not_among_the_domains(settings):
    assert enabled_domains() == ["kb_answer", "helpdesk"]
    settings.HELPDESK_AGENT_ENABLED = False
    assert enabled_domains() == ["kb_answer"]


def test_a_chat_that_ends_before_the_router_asks_is_no_failure(router, customer, product, caplog):
    chat = one_shots.ask(actor=customer, product=product, question=QUESTION)
    turn = Turn(chat.session)
    chats.abort(chat=chat, actor=customer)
    assert classify_domain(QUESTION, turn=turn).domain == "kb_answer"
    assert "The router failed" not in caplog.text


@pytest.mark.parametrize("domain", ["diagnosis", "kb_answer", "write_up", "nobody"])
def test_only_an_agent_that_converses_can_be_started(customer, product, domain):
    with pytest.raises(Refused):
        start(customer, product, domain=domain)


@pytest.fixture
def write_up(customer, product):
    conversation = [
        PromptMessage("customer", QUESTION, False),
        PromptMessage("ai", "Try Resume.", False),
        PromptMessage("customer", "No luck.", False),
    ]
    return lambda: (
        worked(one_shots.write_up(actor=customer, product=product, conversation=conversation)).result
    )


def test_a_write_up_works_with_the_agent_disabled(claude, write_up, settings):
    settings.HELPDESK_AGENT_ENABLED = False
    claude.script(DRAFT)
    assert write_up() == {
        "summary": "Not syncing.",
        "draft": {name: DRAFT[name] for name in ("subject", "body", "category")},
    }


@pytest.mark.parametrize("reply", [DRAFT | {"body": "Pay at phish.com"}, DRAFT | {"subject": ""}, error(400)])
def test_an_unfit_write_up_leaves_the_customers_words(claude, write_up, reply):
    claude.script(reply)
    assert write_up()["draft"]["body"] == f"{QUESTION}\n\nNo luck."


@pytest.mark.parametrize("obstacle", [KillSwitch(on=True), AskSettings(daily_answers=0)])
def test_killed_or_past_the_cap_they_use_no_model(claude, ask, write_up, obstacle):
    obstacle.save()
    assert (ask()["metadata"]["offer_helpdesk"], write_up()["draft"]["subject"]) == (True, QUESTION)
    assert claude.requests == []
