from django.contrib import admin
from simple_history.admin import SimpleHistoryAdmin

from agents.insights import costs
from policies.models import ModelPrice


@admin.register(ModelPrice)
class ModelPriceAdmin(SimpleHistoryAdmin):
    list_display = ["model", "input", "output", "cache_write", "cache_read", "starts_at"]
    fieldsets = [
        (None, {"fields": ["model", "starts_at"]}),
        ("US dollars for a million tokens", {"fields": costs.KINDS}),
    ]
