"""What people should know about the AI's state, shown as banners on every page."""

from dataclasses import dataclass
from typing import Literal

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet

from agents.models import ModelCall
from agents.reasoners.base import Failure
from knowledge import retrieval
from policies.models import KillSwitch
from support.models import User
from support.prepared import prepared

NO_KEY = (
    "There is no Anthropic API key, so tickets go to staff. Set ANTHROPIC_API_KEY and restart, "
    "or set REASONER=local to try Proofdesk without one."
)
BM25_ALONE = "The embedding model is not available, so retrieval is BM25 alone."
_PROVIDER_TROUBLE: dict[str, str] = {
    Failure.BAD_KEY: "Anthropic refused the API key, so tickets go to staff. Check ANTHROPIC_API_KEY.",
    Failure.SPENT: (
        "The Anthropic account is at its spend limit or out of credit, so tickets go to staff. "
        "Raise the limit or add credit."
    ),
}


@dataclass(frozen=True)
class Notice:
    level: Literal["info", "warning", "danger"]
    text: str
    advice: str = ""  # these two are shown on Admin's front page only
    url: str = ""


def key_is_missing() -> bool:
    return settings.REASONER == "claude" and not settings.ANTHROPIC_API_KEY


def notices(user: User | AnonymousUser) -> list[Notice]:
    found = []
    if isinstance(user, User) and user.on_team:
        found += [Notice("danger", text) for text in (_kill_switch(), provider_trouble()) if text]
    if settings.REASONER == "local":
        found.append(
            Notice("info", "The local reasoner is in use: answers come from search, not from Claude.")
        )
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
    if key_is_missing():
        return NO_KEY
    if settings.REASONER != "claude":
        return ""
    return _PROVIDER_TROUBLE.get(_last_telling_failure.first() or "", "")


@prepared
def _last_telling_failure() -> QuerySet[ModelCall, str]:
    """It stands until a call succeeds."""
    telling = ModelCall.objects.filter(failure__in=["", *_PROVIDER_TROUBLE])
    return telling.order_by("-id").values_list("failure", flat=True)[:1]
