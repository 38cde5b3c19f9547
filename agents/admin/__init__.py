"""Importing a module registers its pages with Admin."""

# ruff: noqa: F401
from django.contrib import admin

from agents.admin import (
    articles,
    confidence_policies,
    connections,
    kill_switch,
    products,
    records,
    sessions,
    tools,
    translations,
)
from agents.admin.playground import cases, runs, simulations

admin.site.index_template = "admin/front/page.html"
