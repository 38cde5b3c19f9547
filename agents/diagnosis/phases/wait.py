"""Ends the turn. Whoever acts next makes the session due again, and the machine then finds the news."""

from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Result, Wait
from agents.diagnosis.transitions import Event


def run(context: TicketContext) -> Result:
    return Result(Event.STAY, Wait())
