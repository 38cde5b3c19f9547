"""The places in a page that an installed Extension may fill."""

from django import template
from django.urls import reverse
from django.utils.safestring import SafeString

from tickets import extensions

register = template.Library()


@register.simple_tag(takes_context=True)
def slot(context: template.Context, name: str) -> SafeString:
    """Renders each extension's template for this slot with the page's context, as {% include %} would."""
    html = SafeString()
    for folder in filter(None, (each.slot_folder for each in extensions.installed())):
        try:
            filling = template.Engine.get_default().get_template(f"{folder}/{name}.html")
        except template.TemplateDoesNotExist:
            continue
        with context.push():
            html += filling.render(context)
    return html


@register.simple_tag
def queue_url(key: str, desk_url: str) -> str:
    pages = (reverse(each.queue_pages[key]) for each in extensions.installed() if key in each.queue_pages)
    return next(pages, f"{desk_url}?queue={key}")
