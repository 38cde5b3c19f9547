"""Ticket drafts. Whatever is made here is within a ticket's limits, so it can be filed as it stands."""

from collections.abc import Sequence
from typing import TypedDict

from agents.grounding.wording import one_line
from support import limits

SUBJECT_CHARACTERS = 100


class Draft(TypedDict):
    subject: str
    body: str
    category: str | None


def plain_draft(written: Sequence[str]) -> Draft:
    """Drafts a ticket from the customer's own words, for when no model can be used."""
    return limited_draft(subject=written[0].partition("\n")[0], body="\n\n".join(written), category=None)


def limited_draft(*, subject: str, body: str, category: str | None) -> Draft:
    return Draft(
        subject=one_line(subject, SUBJECT_CHARACTERS)[: limits.SUBJECT_CHARACTERS],
        body=body[: limits.MESSAGE_CHARACTERS],
        category=category,
    )
