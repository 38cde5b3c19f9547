from django import template

register = template.Library()


@register.filter
def share(value: float) -> str:
    return f"{value:.1%}"
