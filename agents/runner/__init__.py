"""Runs any agent's turns: one at a time for each session, within budget, and across crashes."""

from agents.runner.loop import run_turn, sweep, tick
from agents.runner.turn import HandOff, Stale, Superseded, Turn

__all__ = ["HandOff", "Stale", "Superseded", "Turn", "run_turn", "sweep", "tick"]
