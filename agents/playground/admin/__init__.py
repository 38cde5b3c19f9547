from agents.playground.admin import cases, runs  # noqa: F401
