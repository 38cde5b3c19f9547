import re
from datetime import date, datetime
from functools import lru_cache
from html import unescape

from babel.dates import format_skeleton
from django import template
from django.utils import timezone
from django.utils.html import format_html, strip_tags
from django.utils.translation import get_language, to_locale

from support import markdown, typed

register = template.Library()
register.filter("markdown", markdown.render)
register.filter("as_typed", typed.render)


@register.filter
def plain(text: str) -> str:
    """An article's words without their marks, but for those that say what is struck out."""
    return unescape(strip_tags(re.sub("</?s>", "~~", markdown.render_article(text))))


@lru_cache(maxsize=4096)
def _month_and_day(day: date, language: str) -> str:
    return format_skeleton("MMMd", day, locale=to_locale(language))


@register.filter(expects_localtime=True)
def time_tag(moment: datetime, language: str = "") -> str:
    """A script on the page converts the time to the reader's own zone."""
    shown = f"{_month_and_day(moment.date(), language or get_language())}, {moment:%H:%M %Z}"
    return format_html('<time datetime="{}" data-local>{}</time>', moment.isoformat(), shown)


@register.filter(expects_localtime=True)
def exact_time_tag(moment: datetime) -> str:
    shown = f"{_month_and_day(moment.date(), get_language())}, {moment:%H:%M:%S %Z}"
    return format_html('<time datetime="{}" data-local="seconds">{}</time>', moment.isoformat(), shown)


@register.filter
def age(moment: datetime) -> str:
    """Gives an age that is short enough for a table column: 4m, 3h, 12d."""
    minutes = int((timezone.now() - moment).total_seconds() // 60)
    if minutes < 1:
        return "now"
    if minutes < 60:
        return f"{minutes}m"
    return f"{minutes // 60}h" if minutes < 48 * 60 else f"{minutes // (24 * 60)}d"


@register.filter
def percent(share: float) -> str:
    return f"{share * 100:.4g}%"
