"""Replies that the AI drafts for staff: on request, and for each new ticket of a product in draft mode."""
