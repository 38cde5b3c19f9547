"""Finds the edits to an article that affect a reply written from it. A doubtful edit counts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from agents.grounding.wording import are_comparable, is_negated, numbers, plain, sentences, terms, tokens

# With one of these, a new sentence may take back another with which it shares no word.
_QUALIFIES = re.compile(
    r"\b(?:only|except|unless|instead|now|correction|changed|ended|discontinued|must)\b|~~"
)
_SHORT_AND_NUMBERED = re.compile(r".{0,100}\d")  # “Seats: 5” also stands in “Seats: 50”.
_FILLER = {"a", "an", "the", "your", "our", "please", "simply"}
_STEP = re.compile(r"(?m)^[ \t]*\d{1,3}[.)] ")


@dataclass(frozen=True)
class Edit:
    old: str  # This is whole sentences, or empty.
    new: str
    before: str = ""  # This and `after` are the sentences on either side.
    after: str = ""


def edits_that_matter(old: str, new: str, *, reply: str, is_excerpt: bool = False) -> list[Edit]:
    """`is_excerpt` says that `old` is only a part of the article, so what is new cannot be told."""
    if old == new:
        return []
    edits = list(_losses(old, new) if is_excerpt else _edits(old, new))
    if not are_comparable(old, reply):
        return edits
    reply_terms, has_new_step = terms(reply), len(_STEP.findall(new)) > len(_STEP.findall(old))
    # A reply with none of the article's words may still give its figure, as "a month" gives 30 days.
    is_freely_worded = not reply_terms & terms(old)
    return [
        edit
        for edit in edits
        if _affects(edit, reply_terms, may_be_a_step=has_new_step)
        or (is_freely_worded and numbers(edit.old) - numbers(edit.new))
    ]


def _edits(old: str, new: str) -> Iterator[Edit]:
    was, now = sentences(old), sentences(new)
    matcher = SequenceMatcher(None, [plain(each) for each in was], [plain(each) for each in now])
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        lost, gained = "\n".join(was[start:end]), "\n".join(now[new_start:new_end])
        if _significant_tokens(lost) != _significant_tokens(gained):
            yield Edit(lost, gained, "".join(was[max(0, start - 1) : start]), "".join(was[end : end + 1]))


def _significant_tokens(text: str) -> list[str]:
    return [token for token in tokens(text) if token not in _FILLER]


def _losses(excerpt: str, new: str) -> Iterator[Edit]:
    # An excerpt may be cut in the middle of a word, so a line that still stands as it is has lost nothing.
    lines = [line for line in excerpt.split("\n") if line not in new or _SHORT_AND_NUMBERED.fullmatch(line)]
    whole = plain(new)
    for sentence in sentences("\n".join(lines)):
        if tokens(sentence) and plain(sentence) not in whole:
            yield Edit(sentence, "")


def _affects(edit: Edit, reply_terms: set[str], *, may_be_a_step: bool) -> bool:
    if reply_terms & terms(f"{edit.old}\n{edit.new}"):
        return True
    is_inserted = not edit.old and reply_terms & terms(edit.after)
    if reply_terms & terms(edit.before) and (may_be_a_step or is_inserted):
        return True  # The edit lies among the sentences that the reply uses.
    added = " ".join(set(tokens(edit.new)) - set(tokens(edit.old)))
    return (is_negated(edit.new) and not is_negated(edit.old)) or bool(_QUALIFIES.search(added))
