"""The words and links of an HTML mail, as Markdown. None of its markup or remote images survives."""

import re
from typing import Any

from markdownify import MarkdownConverter

from support.errors import Refused

MOST_TAGS = 50_000
WORD_CONDITION = re.compile(r"<!\[(if [^\]]{1,80}|endif)\]>")  # around Outlook's list numbers


class _Converter(MarkdownConverter):
    def convert_head(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return ""

    def convert_img(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return f" {el.get('alt', '')} "

    def process_tag(self, node: Any, parent_tags: set[str] | None = None) -> str:
        # Mail uses tables for layout, and a Markdown cell would put a whole letter on one line.
        if node.name in ("table", "tr", "td", "th"):
            node.name = "div"
        return super().process_tag(node, parent_tags)  # type: ignore[misc]


def as_markdown(html: str) -> str:
    if html.count("<") > MOST_TAGS:
        raise Refused(f"The mail's HTML has too many tags; the limit is {MOST_TAGS:,}.")
    converter = _Converter(escape_asterisks=False, escape_underscores=False, heading_style="atx")
    text = converter.convert(WORD_CONDITION.sub("", html))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.split("\n")))
