from django.contrib import admin

from support.admin import ReadOnlyAdmin
from tickets.models import Erasure


@admin.register(Erasure)
class ErasureAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "customer_number", "tickets", "actor"]
    list_select_related = ["actor"]
    empty_value_display = "The command line"
