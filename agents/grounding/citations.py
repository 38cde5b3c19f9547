"""Checks citations, links and figures against the passages that were sent. The model gets no say."""

from dataclasses import dataclass, replace

from agents.grounding.evidence import Evidence, shorten
from agents.grounding.quotes import find_quote
from agents.grounding.sources import Citation
from agents.runner import Stale
from knowledge.models import Article
from knowledge.retrieval import Hit
from policies.models import ConfidencePolicy

MOST_CITATIONS = 8


@dataclass(frozen=True)
class Grounding:
    citations: list[dict[str, str]]  # those that hold, in the source's own words
    cited: list[Hit]
    invented: list[str]

    def faults(self, *, needs_quote: bool, messages: list[str], evidence: Evidence) -> list[str]:
        """`evidence` is what the messages may draw on besides the cited articles."""
        faults = list(self.invented)
        if needs_quote and not (self.citations or self.invented):
            faults.append("No passage is quoted.")
        quotes = [citation["quote"] for citation in self.citations]
        articles = list({hit.key: hit for hit in self.cited}.values())
        return faults + replace(evidence, articles=articles, quotes=quotes).faults(*messages)

    def is_for_a_person(self, policy: ConfidencePolicy) -> bool:
        return policy.wants_person(problem_types={hit.problem_type for hit in self.cited}, severity="")

    def require_still_public(self, product_id: int) -> None:
        """In a commit: the step is redone if an article was withdrawn during the call."""
        keys = {hit.key for hit in self.cited}
        public = Article.objects.retrievable().filter(product=product_id, key__in=keys)
        if public.count() < len(keys):
            raise Stale


def ground(given: list[Citation], articles: list[Hit]) -> Grounding:
    by_key = {hit.key: hit for hit in articles}
    citations, cited, invented = [], [], []
    for citation in given[:MOST_CITATIONS]:
        hit = by_key.get(citation.article_key)
        if hit is None:
            invented.append(f"No retrieved article has the key “{shorten(citation.article_key)}”.")
        elif quote := _quote_in(hit, citation.quote):
            found = {"key": hit.key, "title": hit.title, "quote": quote}
            if found not in citations:
                citations.append(found)
                cited.append(hit)
        else:
            invented.append(f"“{shorten(citation.quote)}” is not a sentence from a passage of {hit.key}.")
    return Grounding(citations, cited, invented)


def _quote_in(hit: Hit, quote: str) -> str | None:
    return next(filter(None, (find_quote(quote, text) for text in (*hit.passages, hit.title))), None)
