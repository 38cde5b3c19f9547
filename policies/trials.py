"""An admin's own call of a tool, from the "Try it" page, after the look-ups whose results it reads."""

import json
import time
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from django.core.cache import cache
from django.utils.crypto import salted_hmac

from policies import chains, conditions, dispatch
from policies.arguments import argument_error
from policies.assessment import Assessment, Usage, assess
from policies.expressions import paging, templates
from policies.expressions.errors import Undecided
from policies.expressions.scope import Origin, Scope
from policies.gate import Ruling
from policies.http_tools import Subject
from policies.models import KillSwitch, Risk, Tool
from policies.outcomes import Outcome
from policies.placeholders import Unsendable
from support.errors import Conflict, Unavailable

MOST_OFFERED = 20
LOOK_UP_SECONDS = 60  # All the look-ups of one trial share this.
_REMEMBERED_SECONDS = 30 * 24 * 3600
_ALREADY_SENT = "That request has already been sent, and was not sent again."


@dataclass(frozen=True)
class Offer:
    """One item that `choose_from` lists for an argument."""

    argument: str
    value: Any
    item: Any

    @property
    def label(self) -> str:
        return templates.as_text(self.value)

    @property
    def details(self) -> str:
        return templates.as_text(self.item)

    @property
    def as_arguments(self) -> str:
        return json.dumps({self.argument: self.value})


@dataclass
class Trial:
    tool: Tool
    look_ups: list["Trial"] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)
    assessment: Assessment | None = None
    obstacle: str = ""  # This says why the request was not sent.
    request: str = ""
    confirmation: str = ""  # Posting this back sends this request and no other.
    outcome: Outcome | None = None

    @property
    def result(self) -> str:
        result = self.outcome and self.outcome.result
        return "" if result is None else json.dumps(result, indent=2, ensure_ascii=False)

    @property
    def risk(self) -> str:
        return Risk(self.assessment.risk).label if self.assessment else ""

    @property
    def sent_anything(self) -> bool:
        return any(each.outcome for each in [*self.look_ups, self])

    @property
    def is_on_for_tickets(self) -> bool:
        usable = Tool.objects.permitted(self.tool.product_id or 0).filter(enabled=True)
        return usable.filter(pk=self.tool.pk).exists()


def try_tool(
    tool: Tool,
    *,
    subject: Subject,
    arguments: dict[str, Any],
    steps: Mapping[str, Any] | None = None,
    usage: Usage | None = None,
    confirmation: str = "",
) -> Trial:
    """A tool that changes something is only shown, until the request that was shown is confirmed.

    The look-ups run again for the confirmation, so the tool's rules hold at the time that it is sent.
    """
    key = confirmation.partition(":")[0] or str(uuid.uuid4())
    # This is asked first, because a change that has been made may no longer pass its own rules.
    if cache.get(f"trial:{key}"):
        raise Conflict(_ALREADY_SENT)
    trial = Trial(tool)
    scope = _look_up(trial, subject, _first_scope(subject, steps or {}))
    trial.offers = _offers(tool, scope)
    if unchosen := [offer.argument for offer in trial.offers if arguments.get(offer.argument) == ""]:
        trial.obstacle = f"Choose one of the items that are listed for “{unchosen[0]}”."
        return trial
    if not (details := _prepare(trial, subject, arguments, scope, usage or Usage(), key)):
        return trial
    if not tool.read_only:
        shown = json.dumps([tool.fingerprint, trial.request, trial.assessment and trial.assessment.summary])
        expected = f"{key}:{salted_hmac(__name__, shown, algorithm='sha256').hexdigest()}"
        if not confirmation:
            trial.confirmation = expected
            return trial
        if confirmation != expected:
            raise Conflict("The tool or the values changed after the request was shown. Nothing was sent.")
        # A double click or a reload posts the same confirmation again.
        if not cache.add(f"trial:{key}", True, _REMEMBERED_SECONDS):
            raise Conflict(_ALREADY_SENT)
    trial.outcome = dispatch.call(tool, seconds=tool.timeout, **details)
    return trial


def _first_scope(subject: Subject, steps: Mapping[str, Any]) -> Scope:
    """The admin stands in for the runbook, so what they give for its steps counts as the customer's own."""
    scope = Scope.starting_from(subject.values)
    for name, value in steps.items():
        scope = scope.adding(f"steps.{name}", value, Origin.OWN)
    return scope


def _look_up(trial: Trial, subject: Subject, scope: Scope) -> Scope:
    """As on a ticket, a look-up that fails stops only what needs its result."""
    deadline = time.monotonic() + LOOK_UP_SECONDS
    for tool in chains.tools_behind(trial.tool.names, trial.tool.peers):
        trial.look_ups.append(look_up := Trial(tool))
        seconds = deadline - time.monotonic()
        if tool.is_built_in or not chains.runs_unasked(tool):
            look_up.obstacle = (
                "Only the product's own low-risk, read-only tools that need no argument are run here. "
                "On a ticket, this one has a result once it has been called."
            )
        elif seconds <= 0:
            look_up.obstacle = f"The look-ups before it took more than {LOOK_UP_SECONDS} seconds."
        elif details := _prepare(look_up, subject, {}, scope, Usage(), str(uuid.uuid4())):
            look_up.outcome = outcome = dispatch.call(tool, seconds=seconds, **details)
            if look_up.assessment and outcome.status == "succeeded":
                result = paging.restore(outcome.result, outcome.pages)
                scope = scope.adding(f"results.{tool.key}", result, look_up.assessment.origin)
    return scope


def _prepare(
    trial: Trial, subject: Subject, arguments: dict[str, Any], scope: Scope, usage: Usage, key: str
) -> dispatch.Details | None:
    """Fills in the trial's request, or its obstacle. Returns what to send, if it may be sent."""
    if KillSwitch.stops_the_ai():
        raise Unavailable("The kill switch is on, so no tool is called.")
    if error := argument_error(trial.tool.arguments, arguments):
        trial.obstacle = f"{Ruling.BAD_ARGUMENTS.label} {error}."
        return None
    assessment = assess(trial.tool, arguments, scope=scope, origins={}, usage=usage)
    if assessment.obstacle:
        trial.obstacle = f"{assessment.obstacle.label} {assessment.error}"
        return None
    details = dispatch.Details(
        subject=subject, arguments=arguments, inputs=assessment.inputs, idempotency_key=key
    )
    try:
        trial.request, trial.assessment = dispatch.describe(trial.tool, **details), assessment
    except Unsendable as error:
        trial.obstacle = str(error)
        return None
    return details


def _offers(tool: Tool, scope: Scope) -> list[Offer]:
    offers = []
    for name, choice in tool.rules.choose_from.items():
        schema = tool.arguments.get("properties", {}).get(name)
        kind = schema.get("type") if isinstance(schema, dict) else None
        with suppress(Undecided):  # The assessment gives the reason.
            for item in scope.items(choice.source)[:MOST_OFFERED]:
                value = conditions.reshape(choice.value, item)
                fitted = (
                    [value] if kind == "array" else templates.as_text(value) if kind == "string" else value
                )
                offers.append(Offer(name, fitted, item))
    return offers
