"""Finds the tickets that a problem may already be in, and links the customer to one."""

from agents.duplicates.finding import Duplicate, find_duplicates, link

__all__ = ["Duplicate", "find_duplicates", "link"]
