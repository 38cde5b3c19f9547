class Undecided(Exception):
    """An expression has no value here. The text says why, in a sentence for an admin."""


class Lacking(Undecided):
    """It reads a name that has no value for a known reason. The text is that reason, and nothing else."""
