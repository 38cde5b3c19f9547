"""Starts watches, and brings them forward. None is stopped from outside: each run asks if it is wanted."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from agents.diagnosis import checks
from agents.diagnosis.watches import schedule
from agents.models import Problem, ToolCall, Watch
from agents.models.problems import FINAL_PHASES, WITH_PROOF
from policies.outcomes import Verdict
from support.celery import wake
from support.models import Product, User
from tickets import access


def failed_check(problem: Problem) -> ToolCall | None:
    """The run that a pass would be compared with, or None if a pass would not end the problem."""
    baseline = checks.baseline_if(problem, Verdict.FAILED) if problem.is_open else None
    # The customer has heard that it passes, and says that the problem is still there.
    if baseline and problem.was_told_check_passes and _passed_in_a_turn(baseline):
        return None
    return baseline


def watch_for_proof(*, problems: list[Problem], product: Product) -> None:
    """The session has come to wait for a person. The caller holds its lock."""
    for problem in problems if product.watch_hours else []:
        if baseline := failed_check(problem):
            latest_news = max(filter(None, [baseline.finished_at, problem.fixed_at]))
            running = Watch.objects.filter(problem=problem, due_at__isnull=False, started_at__gte=latest_news)
            if not running.update(renewed_at=timezone.now()):
                _start(problem, product, schedule.FIRST_TRY_AFTER, priority=Watch.Priority.FIRST_TRY)


def watch_for_relapse(*, problem: Problem, product: Product) -> None:
    """The problem has ended. The caller holds its session's lock."""
    if product.watch_hours and problem.phase in WITH_PROOF:
        _start(problem, product, schedule.FIRST_LOOK_AFTER_PROOF, result=Watch.Result.NOT_CHECKED)


def signal(*, product: Product, customer: str, actor: User) -> None:
    """Something has changed in the account with this address, so its watches run now."""
    access.require_team(actor)
    if not product.watch_hours:
        return
    within_hours = Q(due_at__isnull=False)
    still_waits = ~Q(problem__phase__in=FINAL_PHASES)
    wanted = Watch.objects.filter(within_hours | still_waits, product=product)
    theirs = wanted.filter(problem__session__ticket__requester__email=customer.lower())
    for watch_id in list(theirs.values_list("pk", flat=True)):
        _bring_forward(watch_id)


def _passed_in_a_turn(baseline: ToolCall) -> bool:
    """Goes by the latest conclusive run of the check, and leaves out those of the watch itself."""
    runs = ToolCall.objects.filter(session=baseline.session_id, source=baseline.source, tool=baseline.tool)
    verdicts = runs.exclude(verdict=Verdict.INCONCLUSIVE).values_list("verdict", flat=True)
    return verdicts.last() == Verdict.PASSED


def _start(
    problem: Problem,
    product: Product,
    delay: timedelta,
    *,
    priority: Watch.Priority = Watch.Priority.ROUTINE,
    result: str = "",
) -> None:
    now = timezone.now()
    times = {"started_at": now, "renewed_at": now, "due_at": now + delay}
    if not Watch.objects.filter(problem=problem).revoke(priority=priority, result=result, **times):
        Watch.objects.create(problem=problem, product=product, priority=priority, result=result, **times)


@transaction.atomic
def _bring_forward(watch_id: int) -> None:
    """A run that is under way keeps its lease. It finds the priority when it ends, and runs once more."""
    watch = Watch.objects.select_for_update().filter(pk=watch_id).first()
    if watch is None or (watch.is_after_proof and watch.due_at is None):
        return
    now = timezone.now()
    if watch.due_at is None:
        watch.renewed_at = now
    watch.due_at = min(filter(None, [watch.due_at, schedule.soonest(watch, now)]))
    watch.priority = Watch.Priority.SIGNAL
    watch.save(update_fields=["renewed_at", "due_at", "priority"])
    wake("agents.run_watches")
