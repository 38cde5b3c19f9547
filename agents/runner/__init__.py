"""Runs any agent's turns: one at a time for each session, within budget, and across crashes."""

from agents.errors import HandOff, Stale, Superseded
from agents.runner.loop import run_turn, sweep, tick
from agents.runner.turn import Turn

__all__ = ["HandOff", "Stale", "Superseded", "Turn", "run_turn", "sweep", "tick"]
