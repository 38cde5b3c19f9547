from typing import Any

from django import template
from django.conf import settings

from agents.demo.stories import SESSION_KEY, STORIES, SUGGESTIONS
from support.models import Role

register = template.Library()


@register.inclusion_tag("demo/bar.html", takes_context=True)
def demo_bar(context: template.Context) -> dict[str, Any]:
    request = context.get("request")
    key = request.session.get(SESSION_KEY) if settings.DEMO and request else ""
    story = STORIES.get(key) or SUGGESTIONS.get(key)
    return {"demo": settings.DEMO, "roles": Role.choices, "user": context.get("user"), "story": story}
