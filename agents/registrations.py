"""Registers the agents that come with Proofdesk."""

from functools import partial

from django.conf import settings

from agents.authoring.agent import ARTICLE, AuthorAgent
from agents.chats.ask.agent import AnswerAgent
from agents.chats.ask.one_shots import WriteUpAgent
from agents.chats.helpdesk.agent import HelpdeskAgent
from agents.chats.subject import CHAT
from agents.diagnosis.after_resolution.agent import ReaderAgent
from agents.diagnosis.agent import TicketAgent
from agents.diagnosis.drafts import suggestions
from agents.diagnosis.subject import TICKET
from agents.evaluation.playground.agent import PlaygroundAgent
from agents.evaluation.playground.moves import TRIAL
from agents.evaluation.simulations.agent import RUN, SimulationsAgent
from agents.models.domains import (
    AUTHOR,
    DIAGNOSIS,
    DRAFTER,
    HELPDESK,
    KB_ANSWER,
    PLAYGROUND,
    READER,
    SIMULATIONS,
    TRANSLATOR,
    WRITE_UP,
)
from agents.registry import register_agent
from agents.tools.built_in import HANDLERS
from agents.translator.agent import TRANSLATION, TranslatorAgent

register_agent(
    DIAGNOSIS,
    name="Ticket diagnosis",
    factory=TicketAgent,
    description="Diagnoses a ticket, then answers, asks, fixes or hands off.",
    tools=list(HANDLERS),
    routable=False,
    converses=False,
    subject=TICKET,
)
register_agent(
    DRAFTER,
    name="Draft a reply",
    factory=partial(TicketAgent, apply=suggestions.apply),
    description="Diagnoses a ticket that staff have, and suggests their reply.",
    tools=list(HANDLERS),
    routable=False,
    converses=False,
    subject=TICKET,
    for_staff=True,
)
register_agent(
    READER,
    name="Read a reply",
    factory=ReaderAgent,
    description="Reads a reply to a resolved ticket, and reopens the ticket unless the reply is only thanks.",
    routable=False,
    converses=False,
    subject=TICKET,
)
register_agent(
    PLAYGROUND,
    name="Playground",
    factory=PlaygroundAgent,
    description="Shows an admin what the ticket agent would do, and does none of it.",
    routable=False,
    converses=False,
    subject=TRIAL,
)
register_agent(
    SIMULATIONS,
    name="Simulations",
    factory=SimulationsAgent,
    description="Has a product's simulations played in a throwaway database, and keeps their results.",
    routable=False,
    converses=False,
    subject=RUN,
)
register_agent(
    KB_ANSWER,
    name="Ask",
    factory=AnswerAgent,
    description="Answers how-to and factual questions from the product's articles.",
    converses=False,
    subject=CHAT,
)
register_agent(
    HELPDESK,
    name="Helpdesk",
    factory=HelpdeskAgent,
    description=(
        "For something broken, an error, a refund or a complaint, or a customer who wants a person or a "
        "ticket. Troubleshoots, and drafts a ticket."
    ),
    tools=["retry_kb", "web_search", "search_dups"],
    enabled=lambda: settings.HELPDESK_AGENT_ENABLED,
)
register_agent(
    WRITE_UP,
    name="Summary and draft",
    factory=WriteUpAgent,
    description="Summarises a conversation and drafts its ticket.",
    routable=False,
    converses=False,
)
register_agent(
    AUTHOR,
    name="Draft an article",
    factory=AuthorAgent,
    description="Drafts an article from a solved ticket, for an admin to validate.",
    routable=False,
    converses=False,
    subject=ARTICLE,
    for_staff=True,
)
register_agent(
    TRANSLATOR,
    name="Translate for staff",
    factory=TranslatorAgent,
    description="Translates a thread for staff, or their reply for its customer.",
    routable=False,
    converses=False,
    subject=TRANSLATION,
    for_staff=True,
)
