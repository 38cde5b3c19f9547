"""Puts each case to the real agent, as a new ticket."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from django.utils import timezone

from agents.evaluation.cases import Case
from agents.models import Escalation, ModelCall, Session
from agents.reasoners.base import Failure
from agents.runner import run_turn
from support.errors import Refused
from support.models import Product, User
from support.network import release_database
from tickets.actions import open_ticket
from tickets.models import Channel
from tickets.models import HandoffReason as Reason

# These say nothing of how well the agent diagnoses.
FAILURES = [Reason.PROVIDER_FAILED, Reason.UNUSABLE_OUTPUT, Reason.BUDGET_EXHAUSTED, Reason.INTERNAL_ERROR]


@dataclass(frozen=True)
class Outcome:
    case: Case
    decision: str = "escalate"
    cited: str | None = None
    retrieved: list[str] = field(default_factory=list)
    failure: str = ""

    @property
    def is_right(self) -> bool:
        return self.cited is not None and self.cited == self.case.expected


def run_cases(product: Product, cases: Sequence[Case], *, threads: int) -> Iterator[Outcome]:
    # The first goes alone: it fills the provider's prompt cache, and shows whether the key works.
    yield _run_case(product, 0, cases[0])
    if hopeless := ModelCall.objects.filter(failure__in=[Failure.BAD_KEY, Failure.SPENT]).first():
        raise Refused(f"Anthropic refused the first case, so no more were sent: {hopeless.error}")
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(partial(_run_case, product), count(1), cases[1:])


def _run_case(product: Product, number: int, case: Case) -> Outcome:
    customer = User.objects.for_email(f"case{number}@example.com")  # so that no daily cap applies
    ticket = open_ticket(
        actor=customer, product=product, subject=case.subject, body=case.text, channel=Channel.API
    )
    session = ticket.sessions.get()
    while session.is_active and session.due_at:
        # No sweeper runs here, so a retry is waited for.
        time.sleep(max(0.0, (session.due_at - timezone.now()).total_seconds()))
        run_turn(session.pk)
        session.refresh_from_db()
    outcome = _outcome(case, session)
    release_database()
    return outcome


def _outcome(case: Case, session: Session) -> Outcome:
    if diagnosis := session.diagnoses.first():
        cited = diagnosis.citations[0]["key"] if diagnosis.citations else None
        return Outcome(case, diagnosis.decision, cited, diagnosis.retrieved)
    if failed := Escalation.objects.filter(session=session, reason__in=FAILURES).first():
        return Outcome(case, failure=f"{failed.reason}: {failed.detail}")
    return Outcome(case)
