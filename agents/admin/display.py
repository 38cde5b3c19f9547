"""How stored values look on Admin's read-only pages."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.utils.html import format_html, format_html_join

from support import typed


def shown(field: str, render: Callable[[Any], str], label: str = "") -> Callable[[Any, Any], str]:
    """Makes a ModelAdmin's method that shows a row's `field` through `render`."""

    @admin.display(description=label or field)
    def show(model_admin: Any, row: Any) -> str:
        return render(getattr(row, field))

    return show


def as_quotes(citations: list[dict[str, str]]) -> str:
    return format_html_join("", "<p><b>{title}</b>: “{quote}”</p>", citations) or "-"


def as_code(value: object) -> str:
    return format_html_join("", "<div><code>{}</code></div>", zip(typed.named_values(value).split("\n")))


def as_code_if_any(value: object) -> str:
    return as_code(value) if value else "-"


def as_typed(text: str) -> str:
    return format_html('<div class="typed" dir="auto">{}</div>', typed.render(text))
