"""Articles and customers' messages, the same in every run, and what a model might say of them."""

import re
from collections import Counter
from itertools import accumulate
from pathlib import Path
from random import Random

SAMPLE = Path(__file__).resolve().parents[2] / "agents/demo/sync/articles"
_sample_text = " ".join(path.read_text() for path in sorted(SAMPLE.glob("*.md"))).lower()
_COMMON = [word for word, _ in Counter(re.findall("[a-z]+", _sample_text)).most_common()]
# The sample product's words and then error codes, by Zipf's law.
WORDS = [*_COMMON, *(f"e{number}" for number in range(20_000))]
_WEIGHTS = list(accumulate(1 / rank**1.2 for rank in range(1, len(WORDS) + 1)))


def words(count, seed):
    return " ".join(Random(seed).choices(WORDS, cum_weights=_WEIGHTS, k=count))


def article(number):
    body = " ".join(f"{words(15, f'sentence {number} {n}').capitalize()}." for n in range(8))
    return {"key": f"article_{number}", "title": words(7, f"title {number}").capitalize(), "body": body}


def message(seed):
    # These words would say that earlier advice has failed, and the ticket would go to staff.
    return re.sub(r"\b(again|still|back|same|before|last|returned)\b", "the", words(50, f"message {seed}"))


def diagnosis(key, passage, *, is_reply):
    """Confident and well grounded: a solution at first, and after that an answer to each question."""
    its_words = passage.split()  # Any others would bring error codes that the figure check refuses.
    return {
        "search_query": None,
        "wants_person": False,
        "reading": "question" if is_reply else "none",
        "step_answer": None,
        "summary": words(20, "summary"),
        "citations": [{"article_key": key, "quote": passage.partition(".")[0]}],
        "problem_type": key,
        "feature": None,
        "possible_causes": [words(6, "cause"), words(6, "another cause")],
        "other_problems": [],
        "severity": "medium",
        "confidence": 0.9,
        "question": f"{' '.join(its_words[-10:]).rstrip('.')}?",
        "reply": " ".join(its_words[:50]),
        "tool_call": None,
        "lead_in": "",
        "customer_language": None,
    }
