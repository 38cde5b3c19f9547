"""The exceptions that cut a step short. The runner catches each of them."""

from tickets.models import HandoffReason


class HandOff(Exception):
    """A step raises this, outside a commit, when the AI cannot go on."""

    def __init__(self, reason: HandoffReason, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail


class Superseded(Exception):
    """The session has ended, or another worker has claimed it."""


class Stale(Exception):
    """Something that the step relied on has changed, so the runner runs the step again."""
