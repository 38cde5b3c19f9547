"""Finds the tickets that a problem may already be in, and links the customer to one."""
