"""Checks a proposal against the passages that were sent. A pure function: the model gets no say."""

from dataclasses import dataclass

from django.utils.text import Truncator

from agents.diagnosis.links import foreign_links
from agents.diagnosis.quotes import find_quote
from agents.diagnosis.schema import Proposal
from knowledge.retrieval import Hit

MOST_CITATIONS = 8


@dataclass(frozen=True)
class Grounding:
    article: Hit | None  # one with the proposal's problem type
    citations: list[dict[str, str]]  # those that hold, in the source's own words
    cited: list[Hit]
    invented: list[str]

    def faults(self, *, to_proceed: bool, messages: list[str], runbook: list[str]) -> list[str]:
        """In words that tell the model what to repair, and staff what went wrong."""
        faults = list(self.invented)
        if to_proceed and not self.article:
            faults.append("The problem type is not that of any retrieved article.")
        elif to_proceed and not self.invented and self.article not in self.cited:
            faults.append("No passage is quoted from an article of that problem type.")
        sources = [text for hit in self.cited for text in (hit.title, *hit.passages)]
        links = foreign_links("\n\n".join(messages), sources + runbook)[:MOST_CITATIONS]
        return faults + [f"The link {_short(link)} is in no cited article." for link in links]


def ground(proposal: Proposal, articles: list[Hit]) -> Grounding:
    by_key = {hit.key: hit for hit in articles}
    citations, cited, invented = [], [], []
    for citation in proposal.citations[:MOST_CITATIONS]:
        hit = by_key.get(citation.article_key)
        if hit is None:
            invented.append(f"No retrieved article has the key “{_short(citation.article_key)}”.")
        elif quote := _quote_in(hit, citation.quote):
            found = {"key": hit.key, "title": hit.title, "quote": quote}
            if found not in citations:
                citations.append(found)
                cited.append(hit)
        else:
            invented.append(f"“{_short(citation.quote)}” is not a sentence from a passage of {hit.key}.")
    named = (
        hit for hit in cited + articles if hit.problem_type.casefold() == proposal.problem_type.casefold()
    )
    return Grounding(next(named, None), citations, cited, invented)


def _quote_in(hit: Hit, quote: str) -> str | None:
    return next(filter(None, (find_quote(quote, text) for text in (*hit.passages, hit.title))), None)


def _short(text: str) -> str:
    return Truncator(text).chars(200)
