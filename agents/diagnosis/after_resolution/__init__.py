"""Reads a reply to a resolved ticket, which stays resolved if the reply is only thanks."""
