"""The parts that the tasks' local rules share. With no model, they rank articles and quote them."""

import re

from agents.grounding import notices
from agents.grounding.quotes import SHORTEST_QUOTE, normalize_text
from agents.grounding.sources import Citation
from knowledge.retrieval import Hit

CANDIDATES = 3
NO_MATCH, CLEAR_MATCH, SURE = 0.4, 0.75, 0.9
TOO_SHORT_TO_JUDGE = 40  # The length is in characters.


def short_of_certain(confidence: float) -> float:
    return min(round(confidence, 2), 0.99)


def which_one(hits: list[Hit]) -> str:
    return "\n".join([str(notices.WHICH_ONE()), "", *map(_option, range(1, 10), hits)])


def chosen_by_number(reply: str, question: str, articles: list[Hit]) -> Hit | None:
    number = re.fullmatch(r"(?i)\W*(?:number |option )?(\d)\W*", reply)
    options = question.splitlines()
    return next((hit for hit in articles if number and _option(int(number[1]), hit) in options), None)


def _option(number: int, hit: Hit) -> str:
    return f"{number}. {' '.join(hit.title.split())}"


def cite(hit: Hit) -> Citation:
    if row := next((row for row in hit.rows if len(normalize_text(row)) >= SHORTEST_QUOTE), None):
        return Citation(article_key=hit.key, quote=row)
    passage = hit.verbatim or hit.passage
    opening = re.match(r"(?s).{40,240}?(?:[.!?](?=\s)|$)|.{40,240}(?=\s)", passage)
    return Citation(article_key=hit.key, quote=opening[0] if opening else passage)


def quote_article(hit: Hit, *, whole: bool = True) -> str:
    # Of a long table, the rows that were asked about are the answer.
    if whole and not (hit.rows and hit.is_excerpt):
        caveat = [str(notices.ONLY_AN_EXCERPT())] if hit.is_excerpt else []
        return "\n\n".join([str(notices.THIS_SHOULD_HELP(title=hit.title)), *caveat, *hit.passages])
    return f"{notices.ARTICLE_SAYS(title=hit.title)}\n\n{hit.passage}"


def candidates(articles: list[Hit]) -> list[Hit]:
    return articles[:CANDIDATES] if articles and articles[0].confidence >= NO_MATCH else []
