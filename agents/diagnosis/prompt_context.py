"""Gathers what the reasoner may see: the customer's public messages, their files and public articles."""

from collections.abc import Sequence

from django.db.models import Q, QuerySet

from agents.diagnosis import attachments
from agents.diagnosis.schema import ShownAttachment
from agents.diagnosis.task import DiagnosisTask
from agents.diagnosis.work import Work
from agents.grounding.conversation import PromptMessage, transcript, without_middle
from agents.grounding.failed_advice import says_it_is_back
from agents.grounding.history import EarlierTicket
from agents.grounding.sources import merge_rankings
from agents.models import Session, ToolCall
from agents.models.domains import DRAFTER
from knowledge.codes import lines_with_codes
from knowledge.retrieval import Hit, retrieve
from policies.gate import waits_for_identity
from support.prepared import prepared
from tickets import access
from tickets.attachments.excerpts import MOST_ERRORS, error_lines
from tickets.models import Message, Party

MOST_CALLS = 16
CLEAR_MATCH = 0.75  # With a match this likely, the new ticket speaks for itself.
LONGEST_VAGUE_TICKET = 200  # characters


def read_thread(session: Session) -> list[Message]:
    return _thread(session.its_ticket.pk)


@prepared
def _thread(ticket_id: int) -> QuerySet[Message]:
    return access.public_messages(ticket_id).annotate(has_files=attachments.HAS_FILES).defer("html")


def brief(work: Work, thread: list[Message]) -> DiagnosisTask:
    session = work.session
    chat = transcript(work.chat)
    conversation = chat + [
        PromptMessage.of(
            each, is_new=each.author_role == Party.CUSTOMER and each.pk > session.read_message_id
        )
        for each in thread
    ]
    with work.turn.waiting():
        enclosed = attachments.for_prompt(thread, read_up_to=session.read_message_id, budget=work.turn.budget)
    return assemble(work, conversation, opening_at=len(chat), enclosed=enclosed)


def assemble(
    work: Work,
    conversation: list[PromptMessage],
    *,
    opening_at: int = 0,
    enclosed: Sequence[ShownAttachment] = (),
) -> DiagnosisTask:
    """Adds the articles, runbooks and tools that go with what was said."""
    session, ticket, memory = work.session, work.ticket, work.memory
    new = [said.text for said in conversation if said.is_new]
    is_reply = bool(new and session.read_message_id)

    history = work.history if ticket.identity_confirmed else []
    shown, _ = without_middle(conversation, opening_at=opening_at)
    written = [said.text for said in shown if said.author == Party.CUSTOMER]
    if not " ".join(written[0].split()).startswith(ticket.subject):
        written.insert(0, ticket.subject)
    product, query = ticket.product, memory.search_query
    # A search takes milliseconds, but any of them may first wait minutes for the index to be built.
    with work.turn.waiting():
        found = retrieve(product=product, query="\n".join(written), keep=memory.cited)
        found = _with_the_earlier_problem(work, found, history, written="\n".join(written))
        # A long first message would drown a reply that turns to something else.
        for_reply = retrieve(product=product, query="\n".join(new), limit=2) if is_reply else []
        searched = retrieve(product=product, query=query) if query else []
        errors = _errors_in(enclosed)
        for_errors = retrieve(product=product, query=errors, limit=2) if errors else []

    newest = for_reply[0] if for_reply else None
    if newest and newest.by_code:
        # The newest code leads, unless it is a model number beside an earlier error code.
        if any(hit.by_code and hit.key == newest.key for hit in found):
            found = [newest, *found]
        else:
            newest = None
    # "See the log" says less than the log does.
    found, also = sorted([found, for_errors], key=_weight, reverse=True)
    articles = merge_rankings(searched, found + for_reply + also)
    walk = work.walk()
    at = walk and walk.position()
    with_runbook = set(work.runbooks)
    if memory.problem.type:
        (with_runbook.add if walk else with_runbook.discard)(memory.problem.type.casefold())

    calls = _calls(work)
    latest_calls = [call for call in calls if call.session_id == session.pk][-MOST_CALLS:]
    return DiagnosisTask(
        product=ticket.product.name,
        category=ticket.category.name if ticket.category else "",
        subject=ticket.subject,
        conversation=conversation,
        opening_at=opening_at,
        history=history,
        articles=articles,
        newest_match=newest,
        is_reply=is_reply,
        problem_type=memory.problem.type,
        confidence=memory.problem.confidence,
        solutions_given=len(memory.solutions),
        step=at.step if at and at.is_with_customer else None,
        runbooks=sorted(
            {hit.problem_type for hit in articles if hit.problem_type.casefold() in with_runbook}
        ),
        tools=[
            tool for tool in work.tools if not waits_for_identity(tool, confirmed=ticket.identity_confirmed)
        ],
        calls=latest_calls,
        earlier_calls=[call for call in calls if call not in latest_calls],
        may_search=not (memory.search_query or memory.faults),
        grounding_errors=memory.faults,
        attachments=list(enclosed),
        runbook_steps=walk.version.flow.steps if walk else [],
    )


def _errors_in(enclosed: Sequence[ShownAttachment]) -> str:
    lines = [
        line
        for each in enclosed
        for line in error_lines(each.text) + lines_with_codes(each.text)[-MOST_ERRORS:]
    ]
    return "\n".join(dict.fromkeys(lines))


def _weight(hits: list[Hit]) -> tuple[bool, float]:
    return (hits[0].by_code, hits[0].confidence) if hits else (False, -1)


def _with_the_earlier_problem(
    work: Work, found: list[Hit], history: list[EarlierTicket], *, written: str
) -> list[Hit]:
    """“It is back” names no problem, so the ticket that it most likely means is searched for as well."""
    is_clear = found and (found[0].by_code or found[0].confidence >= CLEAR_MATCH)
    refers_back = history and (history[0].is_followed_up or says_it_is_back(written))
    if not history or not (refers_back or (not is_clear and len(written) <= LONGEST_VAGUE_TICKET)):
        return found
    meant = [each for each in history if each.is_followed_up] or history[:1]
    query = "\n".join([written, *(each.problem for each in meant)])
    again = retrieve(product=work.ticket.product, query=query, limit=3)
    # A new ticket that does not refer to the old one may be about anything, so its own matches lead.
    return merge_rankings(again, found) if refers_back and not is_clear else merge_rankings(found + again)


def _calls(work: Work) -> list[ToolCall]:
    """Of every session on the ticket, apart from what was looked up for another draft."""
    if not work.turn.state.ticket_has_tool_calls:
        return []
    calls = ToolCall.objects.filter(session__ticket=work.ticket)
    return list(calls.filter(Q(session=work.session) | ~Q(session__agent=DRAFTER)))
