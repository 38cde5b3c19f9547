"""Importing a module registers its pages with Admin."""

from django.contrib import admin

from agents.admin import (  # noqa: F401
    article_requests,
    articles,
    chats,
    confidence_policies,
    diagnoses,
    kill_switch,
    playground,
    prices,
    sessions,
    tool_calls,
    tools,
)

admin.site.index_template = "admin/front/page.html"
