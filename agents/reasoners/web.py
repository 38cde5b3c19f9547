"""Claude's web search tool, in a call of its own: citations cannot go with structured output."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from agents.reasoners.base import Schema, Section, Task, Text
from support.limits import UNSTORABLE
from support.redaction import redact

if TYPE_CHECKING:
    from anthropic.types import Message

MOST_PAGES = 5
MOST_QUOTES = 4


class Page(Schema):
    url: Text
    title: Text
    quotes: list[Text]


class Findings(Schema):
    pages: list[Page] = []
    error: Text = ""
    paused: list[dict[str, Any]] = []  # These blocks are sent back to resume a paused search.


@dataclass(frozen=True)
class WebSearch(Task[Findings]):
    prompt = "web_search"
    output = Findings

    query: str
    domains: list[str]
    so_far: list[dict[str, Any]] = field(default_factory=list)

    def sections(self) -> list[Section]:
        return [Section("untrusted_query", self.query)]

    @property
    def tool(self) -> dict[str, Any]:
        tool = {
            "type": "web_search_20260318",
            "name": "web_search",
            "max_uses": 2,
            "allowed_callers": ["direct"],
        }
        return tool | {"allowed_domains": self.domains} if self.domains else tool

    def read(self, message: "Message") -> Findings:
        """Keeps the passages that the provider cites, and drops the model's own prose."""
        blocks = [*self.so_far, *(block.to_dict(mode="json") for block in message.content or [])]
        if message.stop_reason == "pause_turn":
            return Findings(paused=blocks)
        pages: dict[str, Page] = {}
        errors = []
        for block in blocks:
            if block.get("type") == "web_search_tool_result" and isinstance(block.get("content"), dict):
                errors.append(f"The search failed: {block['content'].get('error_code')}.")
            for citation in block.get("citations") or []:
                url, text = citation.get("url") or "", _clean(citation.get("cited_text"), 1000)
                if url.startswith(("https://", "http://")) and text:
                    url = quote(UNSTORABLE.sub("", url[:2000]), safe="%/:?#=&@+,;~")
                    page = pages.setdefault(
                        url, Page(url=url, title=_clean(citation.get("title"), 200) or url, quotes=[])
                    )
                    if text not in page.quotes and len(page.quotes) < MOST_QUOTES:
                        page.quotes.append(text)
        return Findings(pages=list(pages.values())[:MOST_PAGES], error=" ".join(errors))


def _clean(text: str | None, limit: int) -> str:
    """The text is redacted here, so that a quote is later compared with what the supervisor saw."""
    return redact(UNSTORABLE.sub("", text or ""))[:limit].strip()
