"""Turns files into unsaved articles, for Admin and product folders. docs/importing.md has the formats."""

from knowledge.readers.entries import Entry, read_articles
from knowledge.readers.formats import SUFFIXES

__all__ = ["SUFFIXES", "Entry", "read_articles"]
