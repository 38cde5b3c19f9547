"""What an agent's step may do: ask the reasoner, commit, and wait. Every guard is in here, not in agents."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from agents import actions
from agents.models import ModelCall, Session
from agents.reasoners import get_reasoner
from agents.reasoners.base import Answer, Output, ReasonerError, Task, Usage
from agents.runner.budget import SPENDING, spent_cap
from agents.runner.standing import standing
from policies.models import Budget, ModelSettings
from tickets import actions as desk
from tickets.models import HandoffReason, Ticket


class HandOff(Exception):
    """Raised in a step, outside a commit, when the AI cannot go on."""

    def __init__(self, reason: HandoffReason, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail


class Superseded(Exception):
    """The session has ended, or another worker has it."""


class Stale(Exception):
    """Something happened while the step was being worked out, so it is worked out again."""


class Turn:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._ticket = session.ticket
        self.budget = Budget.current()
        self._standing = standing(session)
        self._reason_to_stop: HandoffReason | None = None
        self._newest_written_id = 0
        self._began = time.monotonic() - session.turn_seconds
        self._answered = False

    @property
    def is_over(self) -> bool:
        return self.session.lease_until is None

    @property
    def seconds_worked(self) -> float:
        return time.monotonic() - self._began

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Stops the turn's clock, for time that is not this ticket's work."""
        stopped = time.monotonic()
        try:
            yield
        finally:
            self._began += time.monotonic() - stopped

    def check(self) -> None:
        """Before each step and each call."""
        self._check(self._standing)

    def customer_wrote_after(self, message_id: int) -> bool:
        """As of the last check. In a commit that is now, because writing takes the ticket's lock."""
        return self._newest_written_id > message_id

    def ask(self, task: Task[Output], *, model: str = "") -> Answer[Output]:
        options = ModelSettings.current()
        options.model = model or options.model
        reasoner = get_reasoner(options)
        found = self._check(self._standing.annotate(**SPENDING))
        calls, tokens = found.calls_used or 0, found.tokens_used or 0
        if cap := spent_cap(self.session, self.budget, calls_used=calls, tokens_used=tokens):
            raise HandOff(HandoffReason.BUDGET_EXHAUSTED, cap)
        started = time.monotonic()
        seconds = min(self.budget.call_seconds, self.budget.turn_seconds - self.seconds_worked)
        call = ModelCall(session=self.session, purpose=task.prompt, model=reasoner.model)
        try:
            answer = reasoner.answer(task, seconds=seconds)
        except ReasonerError as error:
            call.failure, call.error = error.failure, error.detail
            _record(call, error.usage, started)
            raise
        call.model = answer.model
        _record(call, answer.usage, started)
        self._answered = True
        return answer

    @contextmanager
    def commit(self, *, read_up_to: int | None = None) -> Iterator[None]:
        """A step's writes, unless they are no longer wanted. `read_up_to`: the last customer message seen."""
        with self.locked():
            self._check_switches()
            if read_up_to is not None and self.customer_wrote_after(read_up_to):
                raise Stale
            yield

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Holds the ticket and the session, if the session is still this turn's, and saves it afterwards."""
        with transaction.atomic():
            if self._ticket:
                try:
                    desk.lock(self._ticket)
                except Ticket.DoesNotExist:  # its customer was erased
                    raise Superseded from None
            self._reload(self._standing.select_for_update(no_key=True))
            if self._answered:
                self.session.failed_tries, self._answered = 0, False
            yield
            self.session.save()

    def wait(self, *, until: datetime | None = None) -> None:
        """In a commit: end the turn, until that time or until someone acts."""
        self.session.rest(until=until)

    def _check(self, sessions: QuerySet[Any]) -> Any:
        found = self._reload(sessions)
        self._check_switches()
        if self.seconds_worked >= self.budget.turn_seconds:
            detail = f"The turn took more than its {self.budget.turn_seconds} s."
            raise HandOff(HandoffReason.BUDGET_EXHAUSTED, detail)
        return found

    def _reload(self, sessions: QuerySet[Any]) -> Any:
        try:
            found = sessions.get()
        except Session.DoesNotExist:
            raise Superseded from None
        vars(self.session).update(vars(found))  # in place, because the step holds it
        self.session.ticket = self._ticket
        self._newest_written_id = found.newest_written_id or 0
        self._reason_to_stop = actions.reason_to_stop(
            kill_switch_is_on=found.kill_switch_is_on, mode=found.product_mode, agent=found.agent
        )
        return found

    def _check_switches(self) -> None:
        if self._reason_to_stop:
            raise HandOff(self._reason_to_stop)


def _record(call: ModelCall, usage: Usage, started: float) -> None:
    call.seconds = time.monotonic() - started
    call.input_tokens, call.output_tokens = usage.input, usage.output
    call.cache_write_tokens, call.cache_read_tokens = usage.cache_write, usage.cache_read
    call.budget_tokens = usage.input + usage.cache_write + usage.output + round(usage.cache_read / 10)
    call.save()
