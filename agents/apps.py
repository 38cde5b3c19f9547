from django.apps import AppConfig


class AgentsConfig(AppConfig):
    name = "agents"
    verbose_name = "AI"

    def ready(self) -> None:
        from agents import receivers, registrations  # noqa: F401
        from agents.desk import extensions
        from agents.insights import metrics
        from support.views import STORED_METRICS

        extensions.extend_the_desk()
        STORED_METRICS.register(metrics.AgentMetrics())
