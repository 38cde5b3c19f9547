class Undecided(Exception):
    """An expression has no value here. The text says why, in a sentence for an admin."""
