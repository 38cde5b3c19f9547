"""Importing a module registers its pages with Admin."""

from agents.admin import chats, diagnoses, kill_switch, sessions, tool_calls  # noqa: F401
