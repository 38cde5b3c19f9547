from typing import Any

from django import template
from django.conf import settings

from support.models import Role

register = template.Library()


@register.inclusion_tag("demo/bar.html", takes_context=True)
def demo_bar(context: template.Context) -> dict[str, Any]:
    return {"demo": settings.DEMO, "roles": Role.choices, "user": context.get("user")}
