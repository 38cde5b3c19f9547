from agents.admin.playground import cases, runs  # noqa: F401
