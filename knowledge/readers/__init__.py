"""Turns files into unsaved articles, for Admin and product folders. docs/importing.md has the formats."""

from knowledge.readers.columns import FIELDS
from knowledge.readers.entries import SUFFIXES, Entry, article_fields, read_articles

__all__ = ["FIELDS", "SUFFIXES", "Entry", "article_fields", "read_articles"]
