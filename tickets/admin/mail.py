from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from support.admin import ReadOnlyAdmin
from tickets.mail import outbox
from tickets.models import OutgoingMail


@admin.register(OutgoingMail)
class OutgoingMailAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "state", "attempts", "due_at", "error"]
    list_filter = ["state"]
    list_select_related = ["follower"]
    actions = ["send_again"]

    @admin.action(description="Send again, if failed or only perhaps sent")
    def send_again(self, request: HttpRequest, mails: QuerySet[OutgoingMail]) -> None:
        self.message_user(request, f"Queued again: {outbox.send_again(mails)}.")
