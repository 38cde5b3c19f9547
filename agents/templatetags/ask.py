"""Ask's parts of the portal's front page."""

from typing import Any

from django import template
from django.db.models import QuerySet

from agents.chats.actions import visible_chats
from agents.models import Chat
from agents.portal.forms import AskForm
from support.models import Product, User
from tickets import unsent

register = template.Library()


@register.inclusion_tag("ask/box.html", takes_context=True)
def ask_box(
    context: template.RequestContext, product: Product | None = None, question: str = ""
) -> dict[str, Any]:
    request = context.request
    kept = unsent.for_page(request, request.get_full_path())
    form = AskForm(initial={"product": product, "question": question} | kept.fields)
    return {"form": form, "unsent": kept, "request": request}


@register.simple_tag
def open_chats(customer: User) -> QuerySet[Chat]:
    return visible_chats(customer).filter(is_conversation=True, outcome="").order_by("-updated_at")
