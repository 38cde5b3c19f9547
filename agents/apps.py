from django.apps import AppConfig


class AgentsConfig(AppConfig):
    name = "agents"
    verbose_name = "AI"

    def ready(self) -> None:
        from agents import pages, receivers  # noqa: F401
        from agents.diagnosis.agent import DOMAIN, TicketAgent
        from agents.registry import register_agent

        pages.extend_the_desk()
        register_agent(
            DOMAIN,
            name="Ticket diagnosis",
            factory=TicketAgent,
            description="Diagnoses a ticket from the knowledge base, then answers, asks or hands off.",
        )
