"""Checks citations, links and figures against the passages that were sent. The model gets no say."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from agents.errors import Stale
from agents.grounding import look_ups
from agents.grounding.evidence import Evidence, shorten
from agents.grounding.freshness import ArticleChanges, Snapshot
from agents.grounding.quotes import find_quote
from agents.grounding.sources import Citation
from agents.grounding.usage import used_citations
from agents.models import ToolCall
from knowledge.retrieval import Hit
from policies.models import ConfidencePolicy

MOST_CITATIONS = 8


@dataclass(frozen=True)
class Grounding:
    citations: list[dict[str, str]]  # These were found in their articles, and are in the articles' words.
    cited: list[Hit]  # Each article is listed once.
    invented: list[str]
    looked_up: list[look_ups.LookUpQuote] = field(default_factory=list)

    @property
    def all_citations(self) -> list[dict[str, str]]:
        """Articles come first, because the first citation is taken to name the problem."""
        return [*self.citations, *(each.citation for each in self.looked_up)]

    def faults(
        self, *, needs_quote: bool, messages: list[str], evidence: Evidence | None = None
    ) -> list[str]:
        """Returns the grounding errors. The messages may draw on the cited articles and on `evidence`."""
        errors = list(self.invented)
        if needs_quote and not (self.citations or self.looked_up or self.invented):
            errors.append("No passage is quoted.")
        quotes = [citation["quote"] for citation in self.citations]
        return errors + replace(evidence or Evidence(), articles=self.cited, quotes=quotes).faults(*messages)

    def is_for_a_person(self, policy: ConfidencePolicy) -> bool:
        named = {name for hit in self.cited for name in hit.problem_types}
        return policy.wants_person(problem_types=named, severity="")

    def require_current(self, product_id: int, *, reply: str) -> list[Snapshot]:
        """Call this in a commit. It reruns the step if a cited article has been withdrawn or corrected."""
        text = "\n".join([reply, *(citation["quote"] for citation in self.citations)])
        snapshots = [Snapshot.of_hit(hit) for hit in self.cited]
        articles = ArticleChanges(snapshots, product_id=product_id, reply=text)
        if articles.is_outdated:
            raise Stale
        return list(articles.current.values())

    def sources_of(self, answer: str) -> list[dict[str, str]]:
        """Returns the citations to show with an answer that draws on articles alone."""
        return used_citations(answer, self.citations, self.cited) or self.citations[:1]


def ground(given: list[Citation], articles: list[Hit], results: Sequence[ToolCall] = ()) -> Grounding:
    """`results` are the look-ups that may be cited."""
    by_key = {hit.key: hit for hit in articles}
    citations, invented, looked_up = [], [], []
    for citation in given[:MOST_CITATIONS]:
        hit = by_key.get(citation.article_key)
        calls = [call for call in results if citation.article_key in (look_ups.key_of(call), call.tool_key)]
        if hit is None and (calls or citation.article_key.startswith(look_ups.PREFIX)):
            quoted = next(filter(None, (look_ups.find(citation.quote, call) for call in calls)), None)
            if quoted is None:
                invented.append(_why_not_found(citation, is_current=bool(calls)))
            elif quoted not in looked_up:
                looked_up.append(quoted)
        elif hit is None:
            invented.append(f"No retrieved article has the key “{shorten(citation.article_key)}”.")
        elif quote := _quote_in(hit, citation.quote):
            found = {"key": hit.key, "title": hit.title, "quote": quote}
            if found not in citations:
                citations.append(found)
        else:
            invented.append(f"“{shorten(citation.quote)}” is not a sentence from a passage of {hit.key}.")
    cited = [by_key[key] for key in dict.fromkeys(each["key"] for each in citations)]
    return Grounding(citations, cited, invented, looked_up)


def _why_not_found(citation: Citation, *, is_current: bool) -> str:
    key = shorten(citation.article_key)
    if is_current:
        return f"“{shorten(citation.quote)}” is not a field of the result of {key}, with its whole value."
    return f"No current result may be cited as “{key}”. Make the look-up again, or do without it."


def _quote_in(hit: Hit, quote: str) -> str | None:
    return next(filter(None, (find_quote(quote, text) for text in (*hit.passages, hit.title))), None)
