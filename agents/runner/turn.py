"""A step asks the reasoner, commits and waits through its Turn, which holds every guard."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.db import transaction
from django.utils.functional import cached_property

from agents.errors import HandOff, Superseded
from agents.models import ModelCall, Session
from agents.reasoners import get_reasoner
from agents.reasoners.base import Answer, Failure, Output, ReasonerError, Task, Usage
from agents.registry import subject_of
from agents.runner import stop_reasons
from agents.runner.turn_state import TurnState, reload
from policies.models import Budget
from tickets.models import HandoffReason

SCHEMA_ATTEMPTS = 3  # An answer that does not fit the task's schema is asked for again.


class Turn:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.subject = subject_of(session)
        self._product_id = self.subject.product_id(session)
        self._for_staff = stop_reasons.is_for_staff(session.agent)
        self._fence = session.fence
        self._began = time.monotonic() - session.turn_seconds
        self._answered = False
        self.failed_call_seconds = 0.0

    @cached_property
    def state(self) -> TurnState:
        """Each check and each commit replaces it."""
        return self._reload()

    @cached_property
    def budget(self) -> Budget:
        """One budget holds for the whole turn."""
        return self.state.budget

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
        """Raises if the turn must stop. It runs before each step and each model call."""
        self.state = self._reload()
        self._check_switches()
        if self.seconds_worked >= self.budget.turn_seconds:
            detail = f"The turn took more than its {self.budget.turn_seconds} s."
            raise HandOff(HandoffReason.BUDGET_EXHAUSTED, detail)

    def ask(self, task: Task[Output], *, model: str = "") -> Answer[Output]:
        for _ in range(SCHEMA_ATTEMPTS - 1):
            try:
                return self._call(task, model)
            except ReasonerError as error:
                if error.failure != Failure.OFF_SCHEMA:
                    raise
        return self._call(task, model)

    def _call(self, task: Task[Output], model: str) -> Answer[Output]:
        options = self.state.model_settings
        options.model = model or options.model
        reasoner = get_reasoner(options)  # This can take seconds, so the check comes after it.
        self.check()
        if cap := self._spent_cap():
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
    def commit(self, *, other_ticket_id: int | None = None) -> Iterator[None]:
        """Wraps a step's writes in a transaction, and raises instead if they are not wanted any more.

        `other_ticket_id` is a ticket that the step writes to, other than the session's own.
        """
        with self.locked(other_ticket_id=other_ticket_id):
            self._check_switches()
            yield

    @contextmanager
    def locked(self, *, other_ticket_id: int | None = None) -> Iterator[None]:
        """Locks the subject and then the session, if it is still this turn's, and saves it afterwards."""
        with transaction.atomic():
            try:
                self.subject.lock(self.session)
            except ObjectDoesNotExist:  # The customer was erased.
                raise Superseded from None
            if other_ticket_id:
                self.subject.lock_other_ticket(self.session, other_ticket_id)
            self.state = self._reload(lock=True)
            if self._answered:
                self.session.failed_tries, self._answered = 0, False
            yield
            self.session.save()

    def wait(self, *, until: datetime | None = None) -> None:
        """Ends the turn, until that time or until someone acts. Call it inside a commit."""
        self.session.rest(until=until)

    def _reload(self, *, lock: bool = False) -> TurnState:
        state = reload(self.session, self.subject, fence=self._fence, product_id=self._product_id, lock=lock)
        if state is None:
            raise Superseded
        return state

    def _spent_cap(self) -> str | None:
        """Names the cap that forbids another model call, in words for staff."""
        budget = self.budget
        if self.state.calls_used >= budget.model_calls:
            return f"The session has used its {budget.model_calls} model calls."
        if cap := self.subject.spent_cap(self.session, self.state.tokens_used, budget):
            return cap
        if budget.daily_tokens is not None and ModelCall.tokens_today() >= budget.daily_tokens:
            return f"The installation has used its {budget.daily_tokens:,} tokens a day."
        return None

    def _check_switches(self) -> None:
        is_killed = self.state.kill_switch_is_on or settings.HELPDESK_AGENT_KILL_SWITCH
        mode = self.state.product_mode
        if reason := stop_reasons.reason_to_stop(is_killed=is_killed, mode=mode, for_staff=self._for_staff):
            raise HandOff(reason)


def _record(call: ModelCall, usage: Usage, started: float) -> None:
    call.seconds = time.monotonic() - started
    call.input_tokens, call.output_tokens = usage.input, usage.output
    call.cache_write_tokens, call.cache_read_tokens = usage.cache_write, usage.cache_read
    call.budget_tokens = usage.input + usage.cache_write + usage.output + round(usage.cache_read / 10)
    call.save()
