from django.utils.html import format_html_join

from agents.templatetags.ai import named_values


def quoted(citations: list[dict[str, str]]) -> str:
    return format_html_join("", "<p><b>{title}</b>: “{quote}”</p>", citations) or "-"


def as_text(value: object) -> str:
    return format_html_join("", "<div><code>{}</code></div>", zip(named_values(value).split("\n")))
