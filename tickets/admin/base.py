from typing import Any

from django.db.models import QuerySet

from support.admin import ReadOnlyAdmin
from tickets import access


class TicketRecordAdmin(ReadOnlyAdmin):
    """Lists only the rows whose ticket the user may see."""

    ticket_paths = ["ticket"]

    def get_queryset(self, request: Any) -> QuerySet[Any]:
        visible = (access.on_visible_tickets(request.user, path) for path in self.ticket_paths)
        return super().get_queryset(request).filter(*visible)
