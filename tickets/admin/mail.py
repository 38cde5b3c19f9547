from django.contrib import admin
from django.db.models import QuerySet
from django.forms import ModelForm
from django.http import HttpRequest
from django.utils.timesince import timesince
from simple_history.admin import SimpleHistoryAdmin

from support.admin import NoRevert
from support.models import SignedInRequest
from tickets.admin.base import TicketRecordAdmin
from tickets.mail import outbox, polling
from tickets.models import Mailbox, OutgoingMail


@admin.register(Mailbox)
class MailboxAdmin(NoRevert, SimpleHistoryAdmin):
    list_display = ["address", "product", "status"]
    list_select_related = ["product", "poll"]
    readonly_fields = ["status"]
    fieldsets = [
        (None, {"fields": ["product", "address", "sender_name", "status"]}),
        ("Fetching", {"fields": ["enabled", "host", "port", "security", "username", "credential"]}),
        ("What to fetch", {"fields": ["folder", "read_since"]}),
    ]

    def status(self, mailbox: Mailbox) -> str:
        if mailbox.pk and not (mailbox.enabled and mailbox.host):
            return "Not fetched."
        poll = getattr(mailbox, "poll", None)
        if poll and poll.error:
            return f"Failing. {poll.error}"
        if poll and poll.caught_up_at:
            return f"Last read {timesince(poll.caught_up_at)} ago."
        return "Not read yet. That starts a few seconds after saving."

    def save_model(self, request: HttpRequest, obj: Mailbox, form: ModelForm[Mailbox], change: bool) -> None:
        super().save_model(request, obj, form, change)
        polling.poll_soon(obj, from_the_start="read_since" in form.changed_data)


@admin.register(OutgoingMail)
class OutgoingMailAdmin(TicketRecordAdmin):
    ticket_paths = ["message__ticket"]
    list_display = ["__str__", "recipient", "state", "attempts", "due_at", "error"]
    list_filter = ["state"]
    list_select_related = ["recipient"]
    search_fields = ["recipient__email"]
    exclude = ["lease_until", "fence", "crashes"]
    actions = ["send_again"]

    @admin.action(description="Send again, if failed or only perhaps sent")
    def send_again(self, request: SignedInRequest, mails: QuerySet[OutgoingMail]) -> None:
        self.message_user(request, f"Queued again: {outbox.send_again(mails, actor=request.user)}.")
