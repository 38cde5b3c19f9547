"""What an agent's step may do: ask the reasoner, commit, and wait. Every guard is in here, not in agents."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.db import transaction

from agents.models import ModelCall, Session
from agents.reasoners import get_reasoner
from agents.reasoners.base import Answer, Failure, Output, ReasonerError, Task, Usage
from agents.registry import subject_of
from agents.runner import stopping
from agents.runner.budget import spent_cap
from agents.runner.turn_state import TurnState, reload
from policies.models import Budget, ModelSettings
from tickets.models import HandoffReason

CALLS_FOR_A_SCHEMA = 3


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
    state: TurnState  # as of the last check or commit

    def __init__(self, session: Session) -> None:
        self.session = session
        self._ticket = session.ticket
        self.subject = subject_of(session)
        self._product_id = self.subject.product_id(session)
        self._for_staff = stopping.is_for_staff(session.agent)
        self.budget = Budget.current()
        self._fence = session.fence
        self._began = time.monotonic() - session.turn_seconds
        self._answered = False
        self.failed_call_seconds = 0.0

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
        self._reload()
        self._check_switches()
        if self.seconds_worked >= self.budget.turn_seconds:
            detail = f"The turn took more than its {self.budget.turn_seconds} s."
            raise HandOff(HandoffReason.BUDGET_EXHAUSTED, detail)

    def customer_wrote_after(self, message_id: int) -> bool:
        """As of the last check. In a commit that is now, because writing takes the ticket's lock."""
        return self.state.last_written_id > message_id

    def ask(self, task: Task[Output], *, model: str = "") -> Answer[Output]:
        for _ in range(CALLS_FOR_A_SCHEMA - 1):
            try:
                return self._call(task, model)
            except ReasonerError as error:
                if error.failure != Failure.OFF_SCHEMA:
                    raise
        return self._call(task, model)

    def _call(self, task: Task[Output], model: str) -> Answer[Output]:
        options = ModelSettings.current()
        options.model = model or options.model
        reasoner = get_reasoner(options)
        self.check()
        if cap := spent_cap(self.session, self.subject, self.state, self.budget):
            raise HandOff(HandoffReason.BUDGET_EXHAUSTED, cap)
        started = time.monotonic()
        seconds = min(self.budget.call_seconds, self.budget.turn_seconds - self.seconds_worked)
        call = ModelCall(session=self.session, purpose=task.prompt, model=reasoner.model)
        try:
            answer = reasoner.answer(task, seconds=seconds)
        except ReasonerError as error:
            call.failure, call.error = error.failure, error.detail
            _record(call, error.usage, started)
            self.failed_call_seconds = call.seconds
            raise
        call.model = answer.model
        _record(call, answer.usage, started)
        self._answered = True
        return answer

    @contextmanager
    def commit(self, *, read_up_to: int | None = None, other_ticket_id: int | None = None) -> Iterator[None]:
        """A step's writes, unless they are no longer wanted.

        `read_up_to`: the last customer message seen. `other_ticket_id`: one that a chat's step writes to.
        """
        with self.locked(other_ticket_id=other_ticket_id):
            self._check_switches()
            if read_up_to is not None and self.customer_wrote_after(read_up_to):
                raise Stale
            yield

    @contextmanager
    def locked(self, *, other_ticket_id: int | None = None) -> Iterator[None]:
        """Holds the ticket and the session, if the session is still this turn's, and saves it afterwards."""
        with transaction.atomic():
            try:
                self.subject.lock(self.session)
            except ObjectDoesNotExist:  # The customer was erased.
                raise Superseded from None
            if other_ticket_id:
                self.subject.lock_other_ticket(self.session, other_ticket_id)
            self._reload(lock=True)
            if self._answered:
                self.session.failed_tries, self._answered = 0, False
            yield
            self.session.save()

    def wait(self, *, until: datetime | None = None) -> None:
        """In a commit: end the turn, until that time or until someone acts."""
        self.session.rest(until=until)

    def _reload(self, *, lock: bool = False) -> None:
        standing = reload(self.session, fence=self._fence, product_id=self._product_id, lock=lock)
        if standing is None:
            raise Superseded
        self.state, self.session.ticket = standing, self._ticket

    def _check_switches(self) -> None:
        is_killed = self.state.kill_switch_is_on or settings.HELPDESK_AGENT_KILL_SWITCH
        mode = self.state.product_mode
        if reason := stopping.reason_to_stop(is_killed=is_killed, mode=mode, for_staff=self._for_staff):
            raise HandOff(reason)


def _record(call: ModelCall, usage: Usage, started: float) -> None:
    call.seconds = time.monotonic() - started
    call.input_tokens, call.output_tokens = usage.input, usage.output
    call.cache_write_tokens, call.cache_read_tokens = usage.cache_write, usage.cache_read
    call.budget_tokens = usage.input + usage.cache_write + usage.output + round(usage.cache_read / 10)
    call.save()
