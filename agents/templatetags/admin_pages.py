"""The parts that Proofdesk adds to Django Admin's own pages."""

from typing import Any

from django import template
from django.conf import settings
from django.contrib import admin

from agents.admin import checklist, menu, warnings
from agents.reasoners import health
from policies.models import KillSwitch
from support.models import Product

register = template.Library()
register.simple_tag(checklist.pages_of)


@register.inclusion_tag("admin/menu.html", takes_context=True)
def admin_menu(context: template.Context) -> dict[str, Any]:
    groups = menu.grouped(context["available_apps"])
    return {"groups": groups.items(), "current": menu.current(groups, context["request"].path)}


@register.inclusion_tag("admin/front/cards.html", takes_context=True)
def front_page(context: template.Context) -> dict[str, Any]:
    request = context["request"]
    products = {str(product.pk): product for product in Product.objects.order_by("-id")}
    product = products.get(request.GET.get("product")) or next(iter(products.values()), None)
    steps = checklist.steps(product)
    found = warnings.find()
    listed = {warning.text for warning in found}
    switch = KillSwitch.current()
    return {
        "notices": [notice for notice in health.notices(request.user) if notice.text not in listed],
        "switch": switch,
        "switch_form": admin.site.get_model_admin(KillSwitch).get_form(request, switch)(instance=switch),
        "held_by_variable": settings.HELPDESK_AGENT_KILL_SWITCH,
        "warnings": found,
        "products": sorted(products.values(), key=str),
        "product": product,
        "steps": steps,
        "steps_done": sum(step.done for step in steps),
    }
