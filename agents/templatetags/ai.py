"""The AI's parts of the desk, the portal and Admin."""

from typing import Any

from django import template

from agents import health
from tickets.models import Ticket

register = template.Library()


@register.inclusion_tag("agents/banners.html", takes_context=True)
def ai_banners(context: template.Context) -> dict[str, Any]:
    # The 500 page has no user, and must not need the database.
    user = context.get("user")
    return {"notices": health.notices(user) if user else []}


@register.inclusion_tag("agents/panel.html")
def ai_panel(ticket: Ticket) -> dict[str, Any]:
    sessions = ticket.sessions.select_related("escalation").prefetch_related("diagnoses")
    return {"sessions": sessions.order_by("-id")}
