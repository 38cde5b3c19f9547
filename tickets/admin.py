from django.contrib import admin

from support.admin import ReadOnlyAdmin
from tickets.models import OutgoingMail


@admin.register(OutgoingMail)
class OutgoingMailAdmin(ReadOnlyAdmin):
    list_display = ["message", "state", "attempts", "due_at", "error"]
    list_filter = ["state"]
    list_select_related = ["message"]
