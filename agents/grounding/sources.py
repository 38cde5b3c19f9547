"""The articles that a model is shown, and how it cites them."""

from itertools import zip_longest
from typing import Any

from pydantic import Field

from agents.reasoners.base import Schema, Text
from knowledge.retrieval import Hit


class Citation(Schema):
    # The quote comes first: a list may stop after one item when each item ends in long free text.
    quote: Text = Field(description="Copied word for word from one passage of an article.")
    article_key: Text = Field(description="The key of the article that the quote is from.")


def describe_articles(articles: list[Hit]) -> list[dict[str, Any]]:
    return [
        {
            "article_key": hit.key,
            "title": hit.title,
            "problem_type": hit.problem_type,
            "feature": hit.feature or None,
            "passages": hit.passages,
            "excerpt": hit.is_excerpt,
        }
        for hit in articles
    ]


def merge_rankings(*rankings: list[Hit]) -> list[Hit]:
    """Takes from each ranking in turn, and keeps each article once."""
    merged: dict[str, Hit] = {}
    for rank in zip_longest(*rankings):
        for hit in filter(None, rank):
            merged.setdefault(hit.key, hit)
    return list(merged.values())
