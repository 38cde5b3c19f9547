from django.apps import AppConfig


class AgentsConfig(AppConfig):
    name = "agents"
    verbose_name = "AI"

    def ready(self) -> None:
        from agents import customer_data, metrics, pages, receivers, registrations  # noqa: F401
        from agents.duplicates import offers
        from support.views import STORED_METRICS

        pages.extend_the_desk()
        offers.extend_the_desk()
        customer_data.extend_the_desk()
        STORED_METRICS.register(metrics.AgentMetrics())
