"""A phase is run by `run` in the module of its name, which changes rows only in memory."""
