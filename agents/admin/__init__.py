"""Importing a module registers its pages with Admin."""

from agents.admin import (  # noqa: F401
    article_requests,
    articles,
    chats,
    diagnoses,
    kill_switch,
    prices,
    sessions,
    tool_calls,
)
from agents.calibration import admin as calibration  # noqa: F401
from agents.playground import admin as playground  # noqa: F401
from agents.tools import admin as tools  # noqa: F401
