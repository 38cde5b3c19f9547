"""All that the AI adds to the desk: buttons, facts, and the rows that a ticket's pages follow."""

from collections.abc import Callable
from functools import partial
from urllib.parse import unquote

from django.db.models import Exists, OuterRef
from django.shortcuts import get_object_or_404

from agents.api.pending import describe
from agents.chats.actions import writes_of
from agents.desk import articles, customer_data, drafts, marks, person_requests
from agents.diagnosis import approvals
from agents.diagnosis.pending import answer_step
from agents.duplicates import offers
from agents.models import ArticleRequest, CallStatus, Chat, Diagnosis, Session, Status, Suggestion, ToolCall
from agents.models.domains import DRAFTER
from support.models import User
from tickets import extensions
from tickets.models import KNOWN_ISSUES, Channel, Ticket
from tickets.pages import posted_number


def extend_the_desk() -> None:
    extensions.choices.extend([describe, offers.describe])
    extensions.writes.append(writes_of)
    extensions.written_requests_for_a_person.append(person_requests.was_written)
    extensions.customer_data["ai"] = customer_data.export

    extensions.buttons.update(
        {
            "answer": _answer,
            **{name: partial(_decide, decide) for name, decide in approvals.DECISIONS.items()},
            "link": partial(offers.press, accept=True),
            "no-link": partial(offers.press, accept=False),
            "draft": drafts.request,
            "send-draft": drafts.send,
            "discard-draft": drafts.discard,
            "draft-article": articles.press,
            "mark": marks.press,
        }
    )
    extensions.replying.add("send-draft")
    extensions.inserts["edit-draft"] = drafts.edit

    extensions.facts["article_request"] = articles.latest_request()
    extensions.facts["was_filed_from_a_chat"] = Exists(Chat.objects.led_to(OuterRef("pk")))

    # These change with no event on the ticket, and a call's result may even land after the hand-off.
    sessions = Session.objects.filter(ticket=OuterRef("pk"))
    calls = ToolCall.objects.filter(session__ticket=OuterRef("pk"))
    extensions.watched += [
        sessions.active().filter(agent=DRAFTER),
        Suggestion.objects.filter(session__ticket=OuterRef("pk"), editor__isnull=False),
        ArticleRequest.objects.filter(ticket=OuterRef("pk"), session__ended_at=None),
        Diagnosis.objects.filter(session__ticket=OuterRef("pk")),
        sessions.filter(status=Status.VERIFYING),
        calls,
        calls.filter(status=CallStatus.STARTED),
        calls.filter(finished_at=None),
    ]

    # Once the AI has looked up an issue that still stands, its answer may be that we are working on it.
    older_issues = Ticket.objects.filter(
        KNOWN_ISSUES, product=OuterRef("session__ticket__product"), created_at__lt=OuterRef("finished_at")
    )
    extensions.waiting_on_us.append(calls.filter(Exists(older_issues), tool_key="known_issues"))


def _answer(ticket: Ticket, actor: User, argument: str) -> None:
    """The step's id and the answer are each percent-encoded, since either may hold a colon."""
    step_id, _, label = map(unquote, argument.partition(":"))
    answer_step(ticket=ticket, actor=actor, step_id=step_id, label=label, channel=Channel.PORTAL)


def _decide(decide: Callable[..., None], ticket: Ticket, actor: User, call_id: str) -> None:
    calls = approvals.visible_calls(actor).filter(session__ticket=ticket)
    decide(call=get_object_or_404(calls, pk=posted_number(call_id)), actor=actor)
