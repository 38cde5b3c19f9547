"""What people should know about the AI's state, shown as banners on every page."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from agents.models import ModelCall
from agents.reasoners.base import Failure
from knowledge import retrieval
from policies.models import AskSettings, KillSwitch
from support.models import User
from support.prepared import prepared

NO_KEY = (
    "There is no Anthropic API key, so tickets go to staff. Set ANTHROPIC_API_KEY and restart, "
    "or set REASONER=local to try Proofdesk without one."
)
LOCAL_IN_USE = gettext_noop("The local reasoner is in use: answers come from search, not from Claude.")
BM25_ALONE = "The embedding model is not available, so retrieval is BM25 alone."
# After one of these every call fails in the same way, until a person changes something.
NEEDS_OPS: dict[str, str] = {
    Failure.BAD_KEY: "Anthropic refused the API key, so tickets go to staff. Check ANTHROPIC_API_KEY.",
    Failure.SPENT: (
        "The Anthropic account is at its spend limit or out of credit, so tickets go to staff. "
        "Raise the limit or add credit."
    ),
    Failure.BAD_ACCOUNT: "Anthropic refuses this workspace, so tickets go to staff. {call.error}",
    Failure.UNKNOWN_MODEL: (
        "Anthropic does not know the model {call.model}, so its work goes to staff. "
        "Check its name in Admin, and ANTHROPIC_BASE_URL."
    ),
}
# One of these may be bad luck, or caused by a single ticket. Two in a row are trouble.
_IF_REPEATED: dict[str, str] = {
    Failure.TRANSIENT: "Anthropic is not answering. Tickets wait a while, then go to staff. {call.error}",
    Failure.REJECTED: "Anthropic keeps refusing our requests, so tickets go to staff. {call.error}",
}
# An outage ends by itself, and on a quiet desk no call may come to show that it has.
OUTAGE_SHOWN_FOR = timedelta(minutes=15)


@dataclass(frozen=True)
class Notice:
    level: Literal["info", "warning", "danger"]
    text: str
    advice: str = ""  # Only Admin's front page shows the advice and the URL.
    url: str = ""


def key_is_missing() -> bool:
    return settings.REASONER == "claude" and not settings.ANTHROPIC_API_KEY


def notices(user: User | AnonymousUser) -> list[Notice]:
    found = []
    if isinstance(user, User) and user.on_team:
        found += [Notice("danger", text) for text in (_kill_switch(), provider_trouble()) if text]
    if settings.REASONER == "local":
        found.append(Notice("info", gettext(LOCAL_IN_USE)))  # Customers see this one too.
    if isinstance(user, User) and user.is_admin and not retrieval.is_hybrid():
        found.append(Notice("warning", BM25_ALONE))
    return found


def _kill_switch() -> str:
    stopped = "The kill switch is on: the AI is stopped and all tickets go to staff."
    if settings.HELPDESK_AGENT_KILL_SWITCH:
        return f"{stopped} HELPDESK_AGENT_KILL_SWITCH is set."
    switch = KillSwitch.current()
    if not switch.on:
        return ""
    return f"{stopped} Flipped by {switch.flipped_by}" + (f": {switch.reason}" if switch.reason else ".")


def provider_trouble() -> str:
    """Returns a warning about the latest failed calls to Anthropic, until a call gets an answer."""
    if key_is_missing():
        return NO_KEY
    if settings.REASONER != "claude" or not (calls := _last_two_calls()):
        return ""
    last = calls[0]
    if last.failure == Failure.TRANSIENT and last.created_at < timezone.now() - OUTAGE_SHOWN_FOR:
        return ""
    is_repeated = len(calls) == 2 and calls[1].failure != ""
    sentences = NEEDS_OPS | _IF_REPEATED if is_repeated else NEEDS_OPS
    return sentences.get(last.failure, "").format(call=last)


@prepared
def _last_two_calls() -> QuerySet[ModelCall]:
    return ModelCall.objects.order_by("-id")[:2]


def unknown_models() -> Iterator[str]:
    """Each part of Ask may have its own model, and a wrong one is hidden by the calls that others answer."""
    ask = AskSettings.current()
    today = ModelCall.objects.filter(created_at__gt=timezone.now() - timedelta(days=1))
    for model in {getattr(ask, field.name) for field in ask._meta.fields if field.name.endswith("_model")}:
        last = model and today.filter(model__startswith=model).last()
        if last and last.failure == Failure.UNKNOWN_MODEL:
            yield NEEDS_OPS[Failure.UNKNOWN_MODEL].format(call=last)
