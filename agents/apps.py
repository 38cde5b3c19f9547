from django.apps import AppConfig


class AgentsConfig(AppConfig):
    name = "agents"
    verbose_name = "AI"

    def ready(self) -> None:
        from agents import receivers, registrations  # noqa: F401
        from agents.desk import customer_data, extension
        from agents.insights import metrics
        from support.views import STORED_METRICS
        from tickets import extensions

        self.desk_extension = extension.EXTENSION
        extensions.replying.add("send-draft")
        extensions.customer_data["ai"] = customer_data.export
        STORED_METRICS.register(metrics.AgentMetrics())
