from typing import Any
from uuid import uuid4

from django.contrib.auth.signals import user_logged_in
from django.core import signing
from django.db import models
from django.db.models import Q
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils import timezone
from django.utils.functional import cached_property

from support.models import Product, User
from tickets import signals
from tickets.models.attachments import stored_name

TYPED = ("body", "subject", "question", "caller_email", "title", "comment")
EMPTY_NOTE = {"mode": "note"}  # the fields of a box that has only been set to Note
KEY_SALT = "form key"
# A flag in the session, which saves a query on each page for whoever has nothing unsent.
HAS_UNSENT = "has_unsent"


class UnsentForm(models.Model):
    """What a person has put into a form and not sent yet. Only they are shown it."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="unsent_forms", db_index=False)
    key = models.UUIDField(default=uuid4, help_text="Tells apart the forms of two tabs on one page.")
    page = models.TextField(help_text="The address of the page that shows the form.")
    product = models.ForeignKey(
        Product,
        on_delete=models.CASCADE,
        null=True,
        related_name="+",
        help_text="If it was typed in a widget. It is shown only where it was typed.",
    )
    fields = models.JSONField(default=dict)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="unsent_form_unique_for_user")]

    def __str__(self) -> str:
        return f"Unsent form {self.key}"

    @property
    def has_content(self) -> bool:
        return any(self.fields.get(name, "").strip() for name in TYPED) or bool(self.kept_files)

    @cached_property
    def kept_files(self) -> list["UnsentFile"]:
        return list(self.files.all()) if self.pk and self.fields != EMPTY_NOTE else []

    def signed_key(self) -> str:
        """Fills a hidden field that says whose text a post holds, even after their sign-in has ended."""
        shown_at = timezone.now().isoformat()
        return signing.dumps([self.user_id, str(self.key), self.page, shown_at], salt=KEY_SALT)


class UnsentFile(models.Model):
    """A browser cannot be given a chosen file back, so it waits here."""

    form = models.ForeignKey(UnsentForm, on_delete=models.CASCADE, related_name="files")
    name = models.CharField(max_length=255)
    digest = models.CharField(max_length=64, help_text="Of its name and content.")
    file = models.FileField(upload_to=stored_name)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


@receiver(user_logged_in)
def _flag_unsent(request: HttpRequest, user: User, **kwargs: Any) -> None:
    request.session[HAS_UNSENT] = user.unsent_forms.exists()


@receiver(signals.erased)
def _erase_what_staff_typed(customer: User, **kwargs: Any) -> None:
    pages = [ticket.get_absolute_url() for ticket in customer.tickets.only("pk")]
    UnsentForm.objects.filter(Q(page__in=pages) | Q(fields__caller_email__iexact=customer.email)).delete()
