from django.apps import AppConfig


class TicketsConfig(AppConfig):
    name = "tickets"

    def ready(self) -> None:
        # Importing these connects their receivers.
        from tickets.strangers import adoption, cleanup  # noqa: F401
