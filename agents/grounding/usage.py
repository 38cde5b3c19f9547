"""Works out which of its citations a reply uses. A customer is shown no others."""

from collections.abc import Collection, Sequence

from agents.grounding.evidence import Evidence
from agents.grounding.wording import are_comparable, numbers, sentences, terms
from knowledge.retrieval import Hit

Cited = dict[str, str]  # A citation has a key, a title and a quote.

# A reply uses a sentence if it has this many of its terms, and this share of them.
FEWEST_TERMS, LEAST_SHARE = 2, 0.4


def used_citations(
    reply: str,
    citations: Sequence[Cited],
    articles: Sequence[Hit],
    *,
    other_sources: Sequence[str] = (),
    claimed: Collection[str] | None = None,
    likeliest: str = "",
) -> list[Cited]:
    """`other_sources` are tools' results and a runbook's text.

    Words cannot be compared across languages, or in a reply that has none of its article's. Then the keys
    that the model has `claimed` decide, or failing that the `likeliest`.
    """
    reply_terms = terms(reply)
    texts = {hit.key: "\n".join([hit.title, *hit.passages]) for hit in articles}
    taken = {key: terms_taken(reply_terms, text) for key, text in texts.items()}
    for citation in citations:
        taken[citation["key"]] |= terms_taken(reply_terms, citation["quote"])
    from_others = reply_terms & terms("\n".join(other_sources))
    figures = numbers(reply)
    if len(texts) > 1:  # A figure may be spelled otherwise than its article has it.
        for hit in articles:
            spelled = {
                each for each in Evidence.figures_from(reply, hit) if not numbers(each) & taken[hit.key]
            }
            taken[hit.key] |= spelled
            figures |= spelled
    used = _fewest_that_explain(taken, from_others, figures)

    foreign = {key for key, text in texts.items() if not are_comparable(text, reply)}
    claims = [key for key in claimed or () if key in texts]
    shared = {key: len(reply_terms & terms(text)) for key, text in texts.items()}
    if not used and not from_others:
        # The reply is worded too freely for any one sentence to match.
        possible = [key for key in texts if shared[key] or key in foreign]
        closest = sorted(possible, key=lambda key: (-shared[key], key != likeliest))[:1]
        used = set(closest if claimed is None else claims)
    used |= {key for key in claims if key in foreign or (shared[key] and not used)}
    return _relevant_quotes([each for each in citations if each["key"] in used], reply_terms)


def terms_taken(reply_terms: set[str], source: str) -> set[str]:
    """Returns the source's figures that the reply has, and its terms from each sentence that it follows."""
    taken = reply_terms & numbers(source)
    for sentence in map(terms, sentences(source)):
        if len(shared := reply_terms & sentence) >= max(FEWEST_TERMS, LEAST_SHARE * len(sentence)):
            taken |= shared
    return taken


def _fewest_that_explain(taken: dict[str, set[str]], from_others: set[str], figures: set[str]) -> set[str]:
    """An article that adds nothing to a closer source is not used, however well it matches."""
    used: set[str] = set()
    explained: set[str] = set()
    for key in sorted(taken, key=lambda key: -len(taken[key])):
        if len(from_others) > len(taken[key]):
            explained |= from_others
        added = taken[key] - explained
        if len(added) >= FEWEST_TERMS or added & figures:
            used.add(key)
            explained |= added
    return used


def _relevant_quotes(citations: list[Cited], reply_terms: set[str]) -> list[Cited]:
    """Drops a quote that shares no word with the reply, if another from the same article does."""
    relevant = [each for each in citations if reply_terms & terms(each["quote"])]
    keys = {each["key"] for each in relevant}
    return [each for each in citations if each in relevant or each["key"] not in keys]
