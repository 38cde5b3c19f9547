"""Everything that the AI adds to the desk. Its parts of the desk's pages are in templates/agents/slots/."""

from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import unquote

from django.db.models import Exists, OuterRef, Subquery
from django.shortcuts import get_object_or_404

from agents.api import pending
from agents.authoring.actions import latest_request, request_article
from agents.chats.actions import writes_of
from agents.chats.strangers import spend_allowance
from agents.desk import marks
from agents.diagnosis import approvals, solved, waits
from agents.diagnosis.after_resolution import actions as reading
from agents.diagnosis.drafts import actions as drafts
from agents.diagnosis.pending import answer_step, confirm_identity, report_done
from agents.duplicates import offers
from agents.grounding.conversation import steps_before
from agents.grounding.keywords import wants_person
from agents.grounding.source_links import SourceLinks
from agents.models import (
    ArticleRequest,
    CallStatus,
    Chat,
    ChatStep,
    Diagnosis,
    Phase,
    Problem,
    Session,
    Status,
    Suggestion,
    ToolCall,
    TranslationRequest,
)
from agents.models.domains import DRAFTER
from agents.translator import actions as translator
from support.models import User
from tickets.extensions import Extension
from tickets.models import KNOWN_ISSUES, Channel, Party, Ticket
from tickets.pages import posted_number


def _button(action: Callable[..., Any], id_as: str = "", **fixed: Any) -> Callable[[Ticket, User, str], Any]:
    """Makes a button of an action. The button's argument is an id, which the action takes as `id_as`."""

    def press(ticket: Ticket, actor: User, argument: str) -> Any:
        ids = {id_as: posted_number(argument)} if id_as else {}
        return action(ticket=ticket, actor=actor, **ids, **fixed)

    return press


def _answer(ticket: Ticket, actor: User, argument: str) -> None:
    """The step's id and the answer are each percent-encoded, since either may hold a colon."""
    step_id, _, label = map(unquote, argument.partition(":"))
    answer_step(ticket=ticket, actor=actor, step_id=step_id, label=label, channel=Channel.PORTAL)


def _decide(decide: Callable[..., None], ticket: Ticket, actor: User, call_id: str) -> None:
    calls = approvals.visible_calls(actor).filter(session__ticket=ticket)
    decide(call=get_object_or_404(calls, pk=posted_number(call_id)), actor=actor)


def _translate_reply(ticket: Ticket, actor: User, typed: str) -> None:
    translator.translate_reply(ticket=ticket, actor=actor, body=typed)


def _asked_for_a_person(ticket: Ticket) -> bool:
    """Uses patterns, since no model reads a ticket that staff have. A hand-back catches what they miss."""
    in_chat = [step.text for step in steps_before(ticket) if step.kind == ChatStep.Kind.CUSTOMER]
    messages = ticket.messages.filter(author_role=Party.CUSTOMER).values_list("body", flat=True)
    return any(map(wants_person, [ticket.subject, *in_chat, *messages]))


_sessions = Session.objects.filter(ticket=OuterRef("pk"))
# A check that runs in the background is no reason to redraw the page.
_calls = ToolCall.objects.filter(session__ticket=OuterRef("pk")).exclude(source=ToolCall.Source.WATCH)
_waits = waits.under_way().filter(walk__session__ticket=OuterRef("pk"))
_idle_problem = Problem.objects.filter(walk=OuterRef("walk"), phase=Phase.AWAIT_REPLY)
_issues_older_than_the_call = Ticket.objects.filter(
    KNOWN_ISSUES, product=OuterRef("session__ticket__product"), created_at__lt=OuterRef("finished_at")
)

EXTENSION = Extension(
    slot_folder="agents/slots",
    source_links=SourceLinks,
    buttons={
        "answer": _answer,
        "mine": _button(confirm_identity),
        "done": _button(report_done, "message_id", channel=Channel.PORTAL),
        **{name: partial(_decide, decide) for name, decide in approvals.DECISIONS.items()},
        "link": _button(offers.answer, "issue", accept=True),
        "no-link": _button(offers.answer, "issue", accept=False),
        "draft": _button(drafts.request),
        "send-draft": _button(drafts.send, "suggestion_id"),
        "discard-draft": _button(drafts.discard, "suggestion_id"),
        "draft-article": _button(request_article),
        "translate-thread": _button(translator.translate_thread),
        "discard-translation": _button(translator.discard_reply),
        "mark": marks.press,
    },
    insert_buttons={"edit-draft": _button(drafts.edit, "suggestion_id")},
    reply_box_buttons={"translate-reply": _translate_reply},
    translating_buttons={"send-translation": translator.translation_of},
    queue_pages={"approvals": "approvals"},
    annotations={
        "article_request": latest_request(),
        "was_filed_from_a_chat": Exists(Chat.objects.led_to(OuterRef("pk"))),
        # While another problem has the customer's attention, it is still their move.
        "resumes_at": Subquery(_waits.filter(Exists(_idle_problem)).values("due_at")[:1]),
        "has_proof": Exists(_sessions.exclude(evidence=None)),
    },
    # These change with no event on the ticket, and a call's result may even arrive after the hand-off.
    watched_rows=[
        _sessions.active().filter(agent=DRAFTER),
        Suggestion.objects.filter(session__ticket=OuterRef("pk"), editor__isnull=False),
        ArticleRequest.objects.filter(ticket=OuterRef("pk"), session__ended_at=None),
        TranslationRequest.objects.filter(ticket=OuterRef("pk"), session__ended_at__isnull=False),
        Diagnosis.objects.filter(session__ticket=OuterRef("pk")),
        _sessions.filter(status=Status.VERIFYING),
        _calls,
        _calls.filter(status=CallStatus.STARTED),
        _calls.filter(finished_at=None),
    ],
    # Once the AI has looked up an issue that is still open, it may have said that we are working on it.
    waiting_on_us=[_calls.filter(Exists(_issues_older_than_the_call), tool_key="known_issues")],
    pauses=[_waits],
    customer_writes=[writes_of],
    pending_choices=[pending.describe, offers.describe],
    asked_for_a_person=_asked_for_a_person,
    serves=spend_allowance,
    reads_replies=reading.can_read,
    takes_solved=solved.take_press,
)
