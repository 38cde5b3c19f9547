from django.conf import settings

from agents.reasoners.base import Reasoner
from policies.models import ModelSettings


def get_reasoner(model: ModelSettings) -> Reasoner:
    """The one that REASONER names. The local one never stands in for a failing Claude."""
    # Imported here: the SDK takes seconds to load, and only a worker needs it.
    # It also breaks a cycle: the local reasoner imports the agents, whose runner imports this.
    if settings.REASONER == "local":
        from agents.reasoners.local import LocalReasoner

        return LocalReasoner()
    from agents.reasoners.claude import ClaudeReasoner

    return ClaudeReasoner(model)
