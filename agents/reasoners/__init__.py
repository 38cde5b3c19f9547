from django.conf import settings

from agents.reasoners.base import Reasoner
from agents.reasoners.local import LocalReasoner
from policies.models import ModelSettings


def get_reasoner(model: ModelSettings) -> Reasoner:
    """Returns the reasoner that REASONER names. The local one never stands in for a failing Claude."""
    if settings.REASONER == "local":
        return LocalReasoner()
    # The SDK takes seconds to import, and only a worker needs it.
    from agents.reasoners.claude import ClaudeReasoner

    return ClaudeReasoner(model)
