"""Puts each case to the real agent, as a new ticket."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar
from uuid import uuid4

from django.utils import timezone

from agents.diagnosis.decision import Decision, could_proceed
from agents.evaluation.calibration.curve import Example, Guess
from agents.evaluation.cases import UNSCORED_REASONS, Case, subject_of
from agents.models import Escalation, ModelCall, Session
from agents.reasoners.health import NEEDS_OPS
from agents.runner import run_turn
from knowledge import retrieval
from support.database import release_database
from support.errors import Refused
from support.models import Product, Role, User
from tickets.actions import open_ticket
from tickets.models import Channel, Ticket

Input = TypeVar("Input")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Outcome:
    case: Case
    decision: str = "escalate"
    cited: str | None = None
    retrieved: list[str] = field(default_factory=list)
    failure: str = ""
    confidence: float = 0
    is_grounded: bool = False

    @property
    def is_right(self) -> bool:
        return self.cited is not None and self.cited == self.case.expected

    @property
    def example(self) -> Example:
        return [Guess(self.confidence, self.is_right)] if self.is_grounded else []


def prepare(product: Product) -> None:
    """Readies a product in a throwaway database."""
    # A team measures a product before it turns the AI on.
    product.mode = Product.Mode.LIVE
    product.save()
    # The database is a throwaway, but what these tools call is real.
    product.tools.update(enabled=False)
    retrieval.warm_up(product)


def run_cases(product: Product, cases: Sequence[Case], *, threads: int) -> Iterator[Outcome]:
    return run_each(partial(_run_case, product), cases, threads=threads)


def run_each(run: Callable[[Input], Result], inputs: Sequence[Input], *, threads: int) -> Iterator[Result]:
    # The first goes alone: it fills the provider's prompt cache, and shows whether the key works.
    yield run(inputs[0])
    if hopeless := ModelCall.objects.filter(failure__in=NEEDS_OPS).first():
        raise Refused(f"Anthropic refused the first case, so no more were sent: {hopeless.error}")
    if threads == 1:
        yield from map(run, inputs[1:])
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(run, inputs[1:])


def new_user(role: Role = Role.CUSTOMER) -> User:
    """Each case has a user of its own, so that no daily cap applies."""
    return User.objects.for_email(f"{uuid4().hex}@example.com", role=role)


def open_as(customer: User, product: Product, text: str) -> Ticket:
    subject = subject_of(text)
    return open_ticket(actor=customer, product=product, subject=subject, body=text, channel=Channel.API)


def run_until_it_waits(session: Session) -> None:
    """Runs turns until the session waits for a person. It skips every timed wait but a provider's retry."""
    session.refresh_from_db()
    while session.is_active and session.due_at:
        if session.failed_tries:
            time.sleep(max(0.0, (session.due_at - timezone.now()).total_seconds()))
        Session.objects.filter(pk=session.pk).update(due_at=timezone.now())
        run_turn(session.pk)
        session.refresh_from_db()


def failure_of(session: Session) -> str:
    failed = Escalation.objects.filter(session=session, reason__in=UNSCORED_REASONS).first()
    return f"{failed.reason}: {failed.detail}" if failed else ""


def _run_case(product: Product, case: Case) -> Outcome:
    session = open_as(new_user(), product, case.text).sessions.get()
    run_until_it_waits(session)
    diagnosis, failure = session.diagnoses.exclude(decision=Decision.LOOK_UP).first(), failure_of(session)
    release_database()
    if diagnosis is None:
        return Outcome(case, failure=failure)
    return Outcome(
        case,
        diagnosis.decision,
        cited=diagnosis.citations[0]["key"] if diagnosis.citations else None,
        retrieved=diagnosis.retrieved,
        confidence=diagnosis.confidence,
        is_grounded=could_proceed(diagnosis.citations, diagnosis.grounding_faults),
    )
