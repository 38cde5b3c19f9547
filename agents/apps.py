from django.apps import AppConfig


class AgentsConfig(AppConfig):
    name = "agents"
    verbose_name = "AI"

    def ready(self) -> None:
        from agents import built_in, pages, receivers  # noqa: F401

        pages.extend_the_desk()
