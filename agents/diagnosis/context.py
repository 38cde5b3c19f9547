"""What the phases read: a ticket's session and its problems, as one step sees them."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils.functional import cached_property

from agents.diagnosis import attachments, attention
from agents.diagnosis.decision import Decision
from agents.diagnosis.memory import Memory, Reply
from agents.diagnosis.schema import Proposal
from agents.diagnosis.task import DiagnosisTask
from agents.diagnosis.transitions import Event, open_problem
from agents.grounding.citations import Grounding
from agents.grounding.conversation import steps_before
from agents.grounding.history import EarlierTicket, earlier_tickets
from agents.grounding.quotes import normalize_text, was_already_said
from agents.models import ChatStep, Diagnosis, Phase, Problem, ProblemKind, ToolCall, Walk
from agents.runner import Turn
from agents.runner.search import Search
from agents.tools import calls, values
from knowledge.retrieval import Hit
from policies.chains import runs_unasked, tools_behind
from policies.expressions.scope import Scope
from policies.gate import Ruling, only_looks, waits_for_identity
from policies.models import Tool
from runbooks.models import Runbook
from support.prepared import prepared, with_related
from tickets import access
from tickets.models import HandoffReason, Message, Party, Ticket


@dataclass(frozen=True)
class ModelAnswer:
    """The model's proposal, and what the grounding check made of it."""

    task: DiagnosisTask
    proposal: Proposal
    model: str
    grounding: Grounding
    article: Hit | None  # The article of the problem type that the model named.
    used_citations: list[dict[str, str]]
    errors_if_proceeding: list[str]
    errors_if_asking: list[str]


class TicketContext:
    # One phase leaves these for the next. They are lost at a model call, a tool call or a wait.
    answer: ModelAnswer
    diagnosis: Diagnosis
    decision: Decision | HandoffReason
    target: Problem | None  # The diagnosis is about this problem, or about a new one.
    reply = Reply(text="")
    reading: str
    call_to_send: ToolCall | None = None

    def __init__(self, turn: Turn, ticket: Ticket, *, thread: list[Message] | None = None) -> None:
        """The playground passes a ticket and a thread that are not saved."""
        self.turn, self.session, self.ticket = turn, turn.session, ticket
        self.is_draft = self.session.drafts_reply
        self.memory = Memory.model_validate(self.session.memory)
        self.problems = _problems(self.session.pk) or [open_problem(self.session, Event.SESSION_STARTED)]
        for problem in self.problems:
            problem.session = self.session
        active = attention.active(self.problems)
        assert active
        self.problem: Problem = active  # It has the customer's attention.
        if thread:
            self.thread = thread

    @property
    def walk(self) -> Walk | None:
        """The problem's way through its runbook, if it has one."""
        return self.problem.walk

    def number_of(self, problem: Problem) -> int:
        """The model knows a problem by its place in the session, counted from 1."""
        return next(number for number, each in enumerate(self.problems, 1) if each is problem)

    def numbered(self, number: int | None) -> Problem | None:
        return self.problems[number - 1] if number and 0 < number <= len(self.problems) else None

    @property
    def has_used_its_solutions(self) -> bool:
        return not self.is_draft and len(self.problem.solutions) >= self.turn.budget.solutions

    @property
    def has_a_fix_in_hand(self) -> bool:
        return bool(self.walk or self.memory.advice or self.memory.wanted_call)

    @property
    def has_unread(self) -> bool:
        """Inside a commit this is exact, because the customer needs the ticket's lock to write."""
        return self.turn.state.last_customer_message_id > self.session.read_message_id

    @cached_property
    def thread(self) -> list[Message]:
        return _thread(self.ticket.pk)

    @property
    def last_written(self) -> Message:
        return [message for message in self.thread if message.author_role == Party.CUSTOMER][-1]

    @cached_property
    def attempted_write(self) -> bool:
        """A draft that has tried to change something gets no more tools, so that staff get a reply."""
        return self.is_draft and self.session.tool_calls.filter(ruling=Ruling.ONLY_DRAFTING).exists()

    @cached_property
    def chat(self) -> list[ChatStep]:
        """The steps of the chat that the ticket was filed from."""
        return steps_before(self.ticket) if self.turn.state.ticket_has_chats else []

    @cached_property
    def history(self) -> list[EarlierTicket]:
        """The customer's earlier tickets. The model sees them only if their identity is confirmed."""
        if not self.turn.state.customer_has_other_tickets:
            return []
        return earlier_tickets(self.ticket.requester, product_id=self.ticket.product_id, besides=self.ticket)

    @cached_property
    def tools(self) -> list[Tool]:
        """The tools as the step first found them. The gate reads each one afresh before a call."""
        return calls.usable_tools(self.ticket.product_id)

    @cached_property
    def tools_by_key(self) -> dict[str, Tool]:
        return {tool.key: tool for tool in self.tools}

    def scope_for(self, names: Collection[str]) -> Scope:
        """The values of these names, for the problem that has the customer's attention."""
        return values.load(names, problem=self.problem, ticket=self.ticket)

    def can_look_up(self, key: str) -> bool:
        """Whether the tool needs nobody's decision, and may be called now."""
        call, confirmed = self.problem.call, self.ticket.identity_confirmed
        if key == "escalate" or (call and call.read_only):  # A session has one look-up open at most.
            return False
        usable = (tool for tool in self.tools if not waits_for_identity(tool, confirmed=confirmed))
        return any(tool.key == key and only_looks(tool) for tool in usable)

    @property
    def next_look_up(self) -> str | None:
        """The next of the product's context look-ups. One that names the customer waits for a sign-in."""
        named = self.ticket.product.context if self.ticket.pk else []  # The playground calls no service.
        chain = [tool for key in named for tool in tools_behind([f"results.{key}"], self.tools_by_key)]
        keys = [tool.key for tool in chain if tool.key in named or runs_unasked(tool)]
        return next((key for key in keys if key not in self.memory.looked_up and self.can_look_up(key)), None)

    @property
    def look_ups_after_sign_in(self) -> list[Tool]:
        """The context look-ups that a sign-in would let run. A draft asks nobody to sign in."""
        keys, confirmed = [] if self.is_draft else self.ticket.product.context, self.ticket.identity_confirmed
        tools = self.tools if keys else []
        return [tool for tool in tools if tool.key in keys and waits_for_identity(tool, confirmed=confirmed)]

    @cached_property
    def runbooks(self) -> dict[str, str]:
        """The key of each enabled runbook, by its casefolded form. A draft walks none."""
        enabled = [] if self.is_draft else _enabled_runbooks(self.ticket.product_id)
        return {key.casefold(): key for key in enabled}

    @cached_property
    def ended_earlier(self) -> list[Problem]:
        """The problems that had ended before the hand-offs that this session goes on from."""
        if not (earlier := self.memory.earlier_sessions):
            return []
        return list(Problem.objects.filter(session__in=earlier).exclude(phase=Phase.HANDED_OFF))

    @property
    def search(self) -> Search:
        return Search(self.ticket.product, self.ticket.language, self.memory.restated)

    def was_already_said(self, text: str) -> bool:
        """The model may repeat itself, though it is shown what was said. Notices compare in English."""
        said = [step.text_in("en") for step in self.chat if step.kind != ChatStep.Kind.CUSTOMER]
        if self.is_draft:  # A draft is a session of its own, so earlier replies are only in the thread.
            said += [each.body_in("en") for each in self.thread if each.author_role != Party.CUSTOMER]
        # Two questions may well have the same answer.
        problems = [self.problem] if self.problem.kind == ProblemKind.QUESTION else self.problems
        was_a_solution = any(fingerprint(text) in problem.solutions for problem in problems)
        return was_a_solution or was_already_said(text, said)

    def store_memory(self) -> None:
        """Copies the memory onto the session, which the commit saves."""
        self.session.memory = self.memory.model_dump(mode="json", exclude_defaults=True)


def fingerprint(solution: str) -> str:
    return hashlib.sha256(normalize_text(solution).encode()).hexdigest()[:16]


@prepared
def _problems(session_id: int) -> QuerySet[Problem]:
    problems = Problem.objects.filter(session=session_id)
    checks = ("baseline__tool__connection", "last_check__tool__connection")  # These show if it was edited.
    return with_related(problems, "diagnosis", "walk__version", "call", "look_up", *checks)


@prepared
def _thread(ticket_id: int) -> QuerySet[Message]:
    return access.public_messages(ticket_id).annotate(has_files=attachments.HAS_FILES).defer("html")


@prepared
def _enabled_runbooks(product_id: int) -> QuerySet[Runbook, str]:
    return Runbook.objects.filter(product=product_id, enabled=True).values_list("key", flat=True).order_by()
