"""Drafts articles from solved tickets."""
