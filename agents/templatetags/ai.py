"""The AI's parts of the desk, the portal and Admin."""

from collections.abc import Iterable
from typing import Any, cast

from django import template
from django.db.models import QuerySet
from django.utils.text import capfirst

from agents.chats.actions import visible_chats
from agents.desk.panel import sessions_of
from agents.diagnosis.approvals import awaiting_approval
from agents.diagnosis.decision import INTERIM
from agents.diagnosis.drafts.review import Review
from agents.diagnosis.handoff import problems_left, why_no_draft, why_stopped
from agents.grounding.source_links import SourceLinks
from agents.models import Chat, Diagnosis, Problem, Session, Suggestion, ToolCall
from agents.models.problems import WITH_PROOF
from agents.portal.forms import AskForm
from agents.reasoners import health
from support.durations import in_words
from support.models import Product, SignedInRequest, User
from support.typed import named_values
from tickets import unsent
from tickets.access import may_approve_on
from tickets.models import Ticket

register = template.Library()
register.filter(in_words)
register.filter(named_values)
register.filter(problems_left)
register.filter(why_no_draft)
register.filter(why_stopped)
register.filter(may_approve_on)

_TONES = {
    "success": {"succeeded", "passed", "fixed", "solved", "sent", "edited", *WITH_PROOF},
    "danger": {"failed", "unknown", "refused", "rejected", "expired", "check_failed"},
    "warning": {
        "awaiting_consent",
        "awaiting_approval",
        "started",
        "inconclusive",
        "said_fixed",
        "exhausted",
        "handed_off",
    },
    "ai": {"approved", "waiting", "under_way", "pending"},
}


@register.inclusion_tag("agents/banners.html", takes_context=True)
def ai_banners(context: template.Context) -> dict[str, Any]:
    # The 500 page has no user, and must not need the database.
    user = context.get("user")
    return {"notices": health.notices(user) if user else []}


@register.inclusion_tag("agents/panel.html")
def ai_panel(ticket: Ticket) -> dict[str, Any]:
    """Reads the live rows, not the hand-off's copy, because a call's result may land after the hand-off."""
    sessions = sessions_of(ticket)
    # A draft must not fold away the hand-off that staff are working from.
    current = [each for each in sessions if not (each.drafts_reply or each.only_reads)][:1]
    current += [each for each in sessions[:1] if each.drafts_reply]
    earlier = [each for each in sessions if each not in current]
    return {"ticket": ticket, "current": current, "earlier": earlier}


@register.simple_tag
def latest_draft(ticket: Ticket) -> Session | None:
    return next((each for each in sessions_of(ticket)[:1] if each.drafts_reply), None)


@register.simple_tag
def why_outdated(suggestion: Suggestion, ticket: Ticket) -> str:
    return Review(suggestion, product_id=ticket.product_id).why_outdated


@register.simple_tag
def call_to_approve(ticket: Ticket) -> ToolCall | None:
    return awaiting_approval([ticket]).first() if ticket.awaits_approval else None


@register.simple_tag
def proven_problems(ticket: Ticket) -> list[Problem]:
    problems = Problem.objects.filter(session__ticket=ticket, phase__in=WITH_PROOF)
    checks = ["evidence__before__call", "evidence__after__call"]
    return list(problems.select_related("diagnosis", "confirmation", "watch", *checks))


@register.filter
def approvers(team: Iterable[User], ticket: Ticket) -> list[User]:
    return [member for member in team if may_approve_on(member, ticket)]


@register.filter
def is_interim(diagnosis: Diagnosis) -> bool:
    return diagnosis.decision in INTERIM


@register.filter
def on_a_button(label: str) -> str:
    """Gives “yes” a capital, and leaves “iPhone” and “ann@example.com” as they are spelled."""
    first_word = label.partition(" ")[0].rstrip(",.!")
    return capfirst(label) if first_word.isalpha() and first_word.islower() else label


@register.filter
def tone(outcome: str) -> str:
    """Gives the colour for a call's status, a verdict, or how a problem, walk, step or draft ended."""
    return next((name for name, outcomes in _TONES.items() if outcome in outcomes), "plain")


@register.inclusion_tag("ask/box.html", takes_context=True)
def ask_box(
    context: template.RequestContext, product: Product | str | None = None, question: str = "", page: str = ""
) -> dict[str, Any]:
    request = cast(SignedInRequest, context.request)
    kept = unsent.for_page(request, page or request.get_full_path())
    form = AskForm(user=request.user, initial={"product": product, "question": question} | kept.fields)
    return {"form": form, "unsent": kept, "request": request}


@register.filter
def linked_in(citations: list[dict[str, str]], chat: Chat) -> list[dict[str, Any]]:
    return SourceLinks(chat)(citations)


@register.simple_tag
def open_chats(customer: User) -> QuerySet[Chat]:
    return visible_chats(customer).filter(is_conversation=True, outcome="").order_by("-updated_at")
