"""Tries the AI on made-up tickets, one at a time or as a product's saved cases."""
