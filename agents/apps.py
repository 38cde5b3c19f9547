from django.apps import AppConfig


class AgentsConfig(AppConfig):
    name = "agents"
    verbose_name = "AI"

    def ready(self) -> None:
        from agents import extensions, metrics, receivers, registrations  # noqa: F401
        from support.views import STORED_METRICS

        extensions.extend_the_desk()
        STORED_METRICS.register(metrics.AgentMetrics())
