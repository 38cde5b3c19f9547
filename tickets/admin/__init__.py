from tickets.admin import mail, teamwork, users  # noqa: F401
