"""Scripted conversations with the real agents: read from a file, played, traced and judged."""
