"""Finds out what a threshold does to a product's own tickets: from staff's marks, and from saved cases."""
