"""Importing a module registers its pages with Admin."""

from agents.admin import chats, diagnoses, gaps, kill_switch, sessions, tool_calls  # noqa: F401
from agents.calibration import admin as calibration  # noqa: F401
from agents.insights import admin as insights  # noqa: F401
from agents.playground import admin as playground  # noqa: F401
