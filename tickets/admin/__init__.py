from tickets.admin import mail, teamwork  # noqa: F401
