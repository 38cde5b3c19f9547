from tickets.admin import erasures, mail, teamwork  # noqa: F401
