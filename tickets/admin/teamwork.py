from django.contrib import admin
from simple_history.admin import SimpleHistoryAdmin

from tickets.models import SavedReply


@admin.register(SavedReply)
class SavedReplyAdmin(SimpleHistoryAdmin):
    list_display = ["title", "product"]
    list_filter = ["product"]
    list_select_related = ["product"]
    search_fields = ["title", "body"]
    empty_value_display = "Every product"
