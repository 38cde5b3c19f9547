"""Translates for staff: a thread into their language, and their reply into the customer's."""
