"""Gathers what the reasoner may see: the customer's public messages, their files and public articles."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import Q

from agents.diagnosis import attachments, earlier_answers, walks
from agents.diagnosis.context import TicketContext
from agents.diagnosis.schema import ShownAttachment, ShownProblem
from agents.diagnosis.task import DiagnosisTask
from agents.grounding import look_ups
from agents.grounding.conversation import PromptMessage, transcript, without_middle
from agents.grounding.failed_advice import says_it_is_back
from agents.grounding.history import EarlierTicket
from agents.grounding.sources import merge_rankings
from agents.models import Problem, ProblemKind, Session, ToolCall, Walk
from agents.models.domains import DRAFTER
from knowledge.codes import lines_with_codes
from knowledge.retrieval import Hit, language_of_articles
from policies import gate
from policies.expressions.scope import members
from policies.models import Tool
from runbooks.steps import Step
from support import languages
from tickets.attachments.excerpts import MOST_ERRORS, error_lines
from tickets.models import Message, Party, Ticket

MOST_CALLS = 16
CLEAR_MATCH = 0.75  # With a match this likely, the new ticket speaks for itself.
LONGEST_VAGUE_TICKET = 200  # The length is in characters.


def restate_messages(context: TicketContext) -> bool:
    """Has the model restate what the search could not read. Returns whether it was called."""
    conversation, opening_at = _conversation(context)
    written = _written(context.ticket, conversation, opening_at=opening_at)
    return context.search.restate(written, turn=context.turn)


def diagnosis_task(context: TicketContext) -> DiagnosisTask:
    session, ticket, memory, problem = context.session, context.ticket, context.memory, context.problem
    conversation, opening_at = _conversation(context)
    has_news = any(message.is_new for message in conversation)
    is_reply = bool(session.read_message_id) and has_news
    history = context.history if ticket.identity_confirmed else []
    # A search takes milliseconds, but it may first wait minutes for the index to be built.
    with context.turn.waiting():
        files = attachments.for_prompt(
            context.thread, read_up_to=session.read_message_id, budget=context.turn.budget
        )
        written = _written(ticket, conversation, opening_at=opening_at)
        reply = [message.text for message in conversation if message.is_new] if is_reply else None
        articles, newest_match = _find_articles(
            context, history, written=written, reply=reply, errors=_errors_in(files)
        )

    walk, calls = context.walk, _calls(context)
    candidates = _candidate_walks(context, articles)
    step = _step_with_the_customer(context, candidates, is_reply=is_reply)
    replying_to = candidates.get(problem.problem_type.casefold()) if step else None
    latest_calls = [call for call in calls if call.session_id == session.pk][-MOST_CALLS:]
    return DiagnosisTask(
        product=ticket.product.name,
        category=ticket.category.name if ticket.category else "",
        subject=ticket.subject,
        conversation=conversation,
        opening_at=opening_at,
        history=history,
        articles=articles,
        newest_match=newest_match,
        search=context.search.find,
        team_language=_team_language(ticket, articles),
        is_reply=is_reply,
        problem_type="" if context.is_draft else problem.problem_type,
        confidence=problem.confidence,
        solutions_given=len(problem.solutions),
        step=step,
        step_has_values=bool(step and walk and step != walk.flow[step.id]),
        step_translation=at.translation if step and (at := walk and walk.position()) else {},
        runbooks=sorted({hit.problem_type for hit in articles if hit.problem_type.casefold() in candidates}),
        open_questions=earlier_answers.open_questions(candidates, replying_to=replying_to),
        subject_is_inherited=bool(ticket.follows_id),
        tools=_tools(context),
        calls=latest_calls,
        earlier_calls=[call for call in calls if call not in latest_calls],
        may_search=not (memory.search_query or memory.grounding_errors),
        grounding_errors=memory.grounding_errors,
        attachments=files,
        runbook_steps=walk.flow.steps if walk else [],
        problems=[_show(each, number) for number, each in enumerate(context.problems, 1)],
        problem_to_diagnose=None if has_news or context.is_draft else context.number_of(problem),
        look_ups=look_ups.still_true(latest_calls, last_fix=_last_fix(context)),
        look_ups_after_sign_in=[tool.description for tool in context.look_ups_after_sign_in],
        guidance=ticket.product.guidance,
        is_draft=context.is_draft,
    )


def _conversation(context: TicketContext) -> tuple[list[PromptMessage], int]:
    """Returns what was said, and the place of the ticket's first message. A chat may come before it."""
    chat = transcript(context.chat)
    thread = [PromptMessage.of(each, is_new=_is_unread(each, context.session)) for each in context.thread]
    return chat + thread, len(chat)


def _team_language(ticket: Ticket, articles: list[Hit]) -> str:
    """The model writes for staff in the articles' language, which it cannot tell from their translations."""
    has_translations = any(hit.original_type for hit in articles)
    return languages.name_of(language_of_articles(ticket.product)) if has_translations else ""


def _last_fix(context: TicketContext) -> datetime | None:
    """A customer who has been given a fix may have changed their account."""
    faults = (each for each in context.problems if each.kind == ProblemKind.FAULT)
    return max((each.fixed_at for each in faults if each.fixed_at), default=None)


def _show(problem: Problem, number: int) -> ShownProblem:
    queued = "answered" if problem.is_answered_question else "waiting"
    return ShownProblem(
        number=number,
        summary=problem.summary,
        problem_type=problem.problem_type,
        kind=problem.kind if problem.is_identified else "",
        state="current" if problem.is_active else problem.outcome or queued,
    )


def _is_unread(message: Message, session: Session) -> bool:
    """The playground's message is not saved, and is always unread."""
    return message.author_role == Party.CUSTOMER and (not message.pk or message.pk > session.read_message_id)


def _written(ticket: Ticket, conversation: list[PromptMessage], *, opening_at: int) -> list[str]:
    """The customer's own words, to search by."""
    shown, _ = without_middle(conversation, opening_at=opening_at)
    written = [message.text for message in shown if message.author == Party.CUSTOMER]
    if not " ".join(written[0].split()).startswith(ticket.subject):
        written.insert(0, ticket.subject)
    return written


def _find_articles(
    context: TicketContext,
    history: list[EarlierTicket],
    *,
    written: list[str],
    reply: list[str] | None,
    errors: str,
) -> tuple[list[Hit], Hit | None]:
    """Returns the articles for the prompt, and the best match for the customer's new reply alone."""
    find, query = context.search.find, context.memory.search_query
    found = find(*written, keep=context.memory.cited)
    found = _with_the_earlier_problem(context, found, history, written=written)
    # A long first message would drown a reply that turns to something else.
    for_reply = [] if reply is None else find(*reply, limit=2)
    searched = find(query) if query else []
    for_errors = find(errors, limit=2) if errors else []

    if len(context.problems) > 1 and context.problem.summary:
        # The whole conversation is about several things, so it may well miss this one's article.
        own = find(context.problem.summary, limit=3)
        if reply is None:
            return merge_rankings(searched, own + found), own[0] if own else None
        found = for_reply + own + found

    newest = for_reply[0] if for_reply else None
    if newest and newest.by_code:
        # The newest code leads, unless it is a model number beside an earlier error code.
        if any(hit.by_code and hit.key == newest.key for hit in found):
            found = [newest, *found]
        else:
            newest = None
    # "See the log" says less than the log does, so the stronger of the two rankings leads.
    found, also = sorted([found, for_errors], key=_weight, reverse=True)
    return merge_rankings(searched, found + for_reply + also), newest


def _candidate_walks(context: TicketContext, articles: list[Hit]) -> dict[str, Walk]:
    """The walk of each problem type that the model may name, by the casefolded type."""
    # An open problem keeps the runbook that it began with, or its lack of one.
    begun = [each for each in context.problems if each.is_open and each.diagnosis]
    kept = {each.problem_type.casefold(): each.walk for each in begun if each.walk or each.is_active}
    others = [hit.problem_type for hit in articles if hit.problem_type.casefold() not in kept]
    offered = {walk.version.runbook.key.casefold(): walk for walk in walks.on_offer(context, others)}
    return {key: walk for key, walk in (kept | offered).items() if walk}


def _step_with_the_customer(
    context: TicketContext, candidates: dict[str, Walk], *, is_reply: bool
) -> Step | None:
    problem = context.problem
    if problem.diagnosis:
        at = problem.walk and problem.walk.position()
        return at.step if at and at.is_with_customer else None
    # After a hand-back, a reply is to the step that the walk was left at only if nobody has said more.
    walk = candidates.get(problem.problem_type.casefold())
    if not (is_reply and walk and walk.left_at and not walk.left_at.is_finished):
        return None
    step, translated = walk.upcoming(), walk.left_at.translation.get("text")
    said = [each.body for each in context.thread if each.author_role in (Party.AI, Party.STAFF)]
    was_said_last = step and said and (translated or step.text) in said[-1]
    return step if was_said_last and step and step.kind in ("ask", "say") else None


def _tools(context: TicketContext) -> list[Tool]:
    confirmed = context.ticket.identity_confirmed
    tools = [tool for tool in context.tools if not gate.waits_for_identity(tool, confirmed=confirmed)]
    # Only a runbook has a step's value to give.
    tools = [tool for tool in tools if not members(tool.names, "steps")]
    if context.is_draft:
        tools = [tool for tool in tools if gate.only_looks(tool) and tool.key != "escalate"]
    return [] if context.attempted_write else tools


def _errors_in(files: Sequence[ShownAttachment]) -> str:
    lines = [
        line for each in files for line in error_lines(each.text) + lines_with_codes(each.text)[-MOST_ERRORS:]
    ]
    return "\n".join(dict.fromkeys(lines))


def _weight(hits: list[Hit]) -> tuple[bool, float]:
    return (hits[0].by_code, hits[0].confidence) if hits else (False, -1)


def _with_the_earlier_problem(
    context: TicketContext, found: list[Hit], history: list[EarlierTicket], *, written: list[str]
) -> list[Hit]:
    """“It is back” names no problem, so the ticket that it most likely means is searched for as well."""
    search = context.search
    text = search.query(written)
    is_clear = found and (found[0].by_code or found[0].confidence >= CLEAR_MATCH)
    refers_back = history and (history[0].is_followed_up or says_it_is_back(text))
    if not history or not (refers_back or (not is_clear and len(text) <= LONGEST_VAGUE_TICKET)):
        return found
    meant = [each for each in history if each.is_followed_up] or history[:1]
    again = search.find(*written, *(each.problem for each in meant), limit=3)
    # A new ticket that does not refer to the old one may be about anything, so its own matches lead.
    return merge_rankings(again, found) if refers_back and not is_clear else merge_rankings(found + again)


def _calls(context: TicketContext) -> list[ToolCall]:
    """The calls of every session on the ticket, apart from watches and other drafts' look-ups."""
    if not context.turn.state.ticket_has_tool_calls:
        return []
    calls = ToolCall.objects.filter(session__ticket=context.ticket).exclude(source=ToolCall.Source.WATCH)
    return list(calls.filter(Q(session=context.session) | ~Q(session__agent=DRAFTER)))
