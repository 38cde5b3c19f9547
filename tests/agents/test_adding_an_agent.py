"""Runs the examples of docs/adding-an-agent.md as an outside app, and pins the names that the page shows.

Outside apps depend on these names, so none of them may be renamed or moved.
"""

import re
import sys
from dataclasses import replace
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.conf import settings

from agents.chats import actions as chats
from agents.chats import moves
from agents.models import Chat, ModelCall
from agents.reasoners.base import Schema, Section, Task
from agents.registry import get_agent, register_agent, unregister_agent
from agents.runner import HandOff, sweep
from policies.models import AskSettings, KillSwitch
from support.errors import Unavailable
from tests.agents.chats.chatting import CITED, QUESTION, resume, start
from tests.agents.chats.test_answers import ANSWER, ask, routed
from tests.agents.driving import QUOTE, work
from tests.scripted_api import sections
from tickets.models import HandoffReason

__all__ = ["ask"]

PAGE = (settings.BASE_DIR / "docs/adding-an-agent.md").read_text()
AGENTS = ["echo", "glossary", "census"]


@pytest.fixture
def myapp(tmp_path, monkeypatch):
    """The page's code blocks, saved under the paths in their first lines and imported."""
    files = re.findall(r"(?ms)^```\w+\n\W+ (myapp/\S+)[^\n]*\n(.*?)^```", PAGE)
    assert len(files) == PAGE.count("```") / 2
    for path, text in files:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    yield SimpleNamespace(**{name: import_module(f"myapp.{name}") for name in AGENTS})
    for name in AGENTS:
        unregister_agent(name)
        del sys.modules[f"myapp.{name}"]
    del sys.modules["myapp"]


@pytest.fixture
def run_step(customer, product):
    """run_step(function) is a chat whose agent's step is function(turn)."""

    def run_step(step):
        register_agent(
            "test", name="Test", description="", factory=lambda turn: SimpleNamespace(step=lambda: step(turn))
        )
        return start(customer, product, domain="test")

    yield run_step
    unregister_agent("test")


def register_again(domain, **changes):
    agent = get_agent(domain)
    unregister_agent(domain)
    kept = ["name", "factory", "description", "routable", "converses", "subject", "for_staff"]
    register_agent(domain, **{name: getattr(agent, name) for name in kept} | changes)


def reason_for_giving_up(chat):
    assert (chat.waiting_for, chat.draft["body"]) == ("confirm", QUESTION)
    return chat.steps.get(action="give_up").data["reason"]


def census_of(myapp, product):
    session = myapp.census.start_census(product)
    work()
    session.refresh_from_db()
    return session.status, session.memory.get("articles", session.memory.get("failure"))


def test_the_paths_exist():
    shown = set(re.findall(r"`((?:agents|tests)/[\w/.]+)`", PAGE))
    public = {
        "agents/registrations.py",
        "agents/reasoners/prompts/",
        "agents/reasoners/local.py",
        "agents/authoring/",
    }
    assert public <= shown
    assert [path for path in shown if not (settings.BASE_DIR / path).exists()] == []


@pytest.mark.parametrize(
    ("module", "names"),
    {
        "agents.chats.moves": "finish wait_for",
        "agents.grounding.citations": "ground",
        "agents.grounding.sources": "Citation describe_articles",
        "agents.models": "Chat Session Status",
        "agents.reasoners.base": "Schema Section Task Text",
        "agents.registry": "register_agent",
        "agents.runner": "HandOff",
        "agents.subjects": "Subject",
        "agents.waking": "create_due_session wake_session",
        "knowledge.retrieval": "Hit retrieve",
        "tickets.models": "HandoffReason",
    }.items(),
)
def test_the_names_stay_where_they_are_even_if_the_page_changes(module, names):
    assert set(names.split()) <= set(dir(import_module(module)))


@pytest.mark.parametrize("reasoner", ["claude", "local"])
def test_a_new_agent_is_routed_to_and_run(claude, settings, ask, myapp, customer, product, reasoner):
    AskSettings(router_enabled=True).save()
    settings.REASONER = reasoner
    claude.script(routed("echo"), ANSWER)
    question = "Repeat this phrase like a parrot: grey icon"
    domain = ask(question)["metadata"]["offered_domain"]
    chat = start(customer, product, question, domain=domain)
    assert (chat.session.agent, chat.session.trigger, chat.steps.last().text) == (
        "echo",
        "llm_router",
        question,
    )
    assert resume(chat, accept=True).outcome == "resolved_by_agent"


def test_the_api_starts_it_by_its_domain_while_it_is_enabled(myapp, api, customer, product):
    body = {"product": product.slug, "question": "Grey icon", "domain": "echo"}
    assert api(customer).post("/api/helpdesk/agent/start", body, format="json").status_code == 202
    work()
    chat = Chat.objects.get()
    assert (chat.waiting_for, chat.steps.last().text) == ("feedback", "Grey icon")

    register_again("echo", enabled=lambda: False)
    assert api(customer).post("/api/helpdesk/agent/start", body, format="json").status_code == 503


def test_an_added_agent_that_is_switched_off_stops_as_the_helpdesk_does(myapp, customer, product):
    chat = start(customer, product, domain="echo")
    register_again("echo", enabled=lambda: False)

    with pytest.raises(Unavailable):
        start(customer, product, domain="echo")
    with pytest.raises(Unavailable):
        resume(chat, accept=True)
    chats.sweep()
    assert Chat.objects.get().outcome == "aborted"


def test_a_step_remembers_and_may_lock_a_ticket(run_step, ticket, settings):
    settings.REASONER = "local"

    def step(turn):
        with turn.commit(other_ticket_id=ticket.pk):
            turn.session.memory["steps"] = turn.session.memory.get("steps", 0) + 1
            if turn.session.memory["steps"] == 2:
                moves.finish(turn.session.chat, Chat.Outcome.RESOLVED_BY_AGENT)

    assert run_step(step).session.memory == {"steps": 2}


@pytest.mark.parametrize(
    ("error", "reason"), [(HandOff(HandoffReason.POLICY), "policy"), (KeyError(), "internal_error")]
)
def test_an_exception_leaves_the_customer_a_draft(run_step, error, reason):
    def step(turn):
        raise error

    assert reason_for_giving_up(run_step(step)) == reason


def test_an_app_sends_its_own_prompt(myapp, claude, customer, article):
    claude.script({"citations": CITED, "text": "Resume is in the tray menu."})
    chat = start(customer, article.product, f"{QUESTION} My card is 4242 4242 4242 4242.", domain="glossary")

    assert (chat.outcome, chat.steps.last().text) == ("resolved_by_agent", "Resume is in the tray menu.")
    [request] = claude.requests
    assert request["system"][0]["text"].startswith("Explain the word that the customer asks about")
    assert sections(request)["articles"][0]["article_key"] == article.key
    assert "4242 4242" not in sections(request)["untrusted_question"]
    assert ModelCall.objects.get().purpose == "define"


@pytest.mark.parametrize(
    "changes",
    [
        {"citations": [{"article_key": "sync_paused", "quote": "Reinstall the whole app."}]},
        {"text": "See https://example.org/resume."},
        {"text": "It costs 49 euros."},
    ],
)
def test_an_invented_quote_link_or_figure_is_not_shown(myapp, claude, customer, article, changes):
    claude.script({"citations": CITED, "text": "Resume is in the tray menu."} | changes)
    assert reason_for_giving_up(start(customer, article.product, domain="glossary")) == "ungrounded"


def test_an_app_brings_its_own_local_rule(myapp, settings, customer, article):
    settings.REASONER = "local"
    chat = start(customer, article.product, domain="glossary")
    assert chat.outcome == "resolved_by_agent"
    assert QUOTE in chat.steps.last().text


class Question(Schema):
    question: str


class BareTask(Task[Question]):
    """It has no prompt folder and no local rule of its own."""

    prompt = "clarify"
    output = Question

    def sections(self):
        return [Section("untrusted_question", QUESTION)]


def ask_bare_task(turn):
    question = turn.ask(BareTask()).output.question
    with turn.commit():
        moves.wait_for(turn.session.chat, Chat.Waiting.ANSWER, question)


def test_a_prompt_is_in_proofdesks_folder_by_default(run_step, claude):
    claude.script({"question": "Since when?"})
    assert run_step(ask_bare_task).steps.last().text == "Since when?"
    prompt = (settings.BASE_DIR / "agents/reasoners/prompts/clarify.md").read_text()
    assert claude.requests[0]["system"][0]["text"] == prompt


def test_the_local_reasoner_gives_up_on_a_task_with_no_rule(run_step, settings):
    settings.REASONER = "local"
    assert reason_for_giving_up(run_step(ask_bare_task)) == "provider_failed"
    assert ModelCall.objects.get().error == "The local reasoner has no rule for “clarify”."


@pytest.mark.parametrize(
    ("mode", "for_staff", "expected"),
    [
        ("live", False, ("resolved", 1)),
        ("draft", True, ("resolved", 1)),
        ("draft", False, ("cancelled", "draft_mode")),
        ("off", True, ("cancelled", "ai_off")),
    ],
)
def test_the_mode_of_a_subjects_product_may_stop_its_agent(myapp, article, mode, for_staff, expected):
    register_again("census", for_staff=for_staff)
    article.product.mode = mode
    article.product.save()
    assert census_of(myapp, article.product) == expected


def test_the_kill_switch_stops_a_subject_with_no_product(myapp, product):
    register_again("census", subject=replace(get_agent("census").subject, product_id=lambda session: None))
    assert census_of(myapp, product) == ("resolved", 0)
    KillSwitch(on=True).save()
    assert census_of(myapp, product) == ("cancelled", "kill_switch")


def test_a_subject_may_have_its_own_cap(myapp, claude, product):
    def spent_cap(session, tokens_used, budget):
        return "One call is enough." if 0 < tokens_used < budget.tokens else None

    register_again(
        "census",
        factory=lambda turn: SimpleNamespace(step=lambda: turn.ask(BareTask())),
        subject=replace(get_agent("census").subject, spent_cap=spent_cap),
    )
    claude.script({"question": "Since when?"})
    assert census_of(myapp, product) == ("cancelled", "budget_exhausted")
    assert len(claude.requests) == 1


@pytest.mark.parametrize("reason", ["internal_error", "kill_switch"])
def test_sessions_end_after_their_agents_have_gone(myapp, customer, product, reason):
    census = myapp.census.start_census(product)
    chat = chats.start(actor=customer, product=product, question=QUESTION, domain="echo")
    unregister_agent("census")
    unregister_agent("echo")
    KillSwitch(on=reason == "kill_switch").save()

    sweep()
    work()

    census.refresh_from_db()
    assert census.status == "cancelled"
    assert chat.steps.get(action="give_up").data["reason"] == reason
