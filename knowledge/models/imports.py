import uuid
from datetime import timedelta

from django.db import models

from knowledge.models.articles import Article, Audience
from support.leases import LeasedModel
from support.models import Product, User


class Import(LeasedModel):
    """Files that an admin uploaded. The worker reads them into rows, and saves those when told to."""

    class Status(models.TextChoices):
        READING = "reading"
        READY = "ready", "Waiting for confirmation"
        SAVING = "saving", "Importing"
        DONE = "done"
        CANCELLED = "cancelled"
        FAILED = "failed"

    WORKING = (Status.READING, Status.SAVING)
    OPEN = (*WORKING, Status.READY)
    LEASE = timedelta(seconds=30)

    product = models.ForeignKey(Product, on_delete=models.CASCADE, related_name="imports")
    actor = models.ForeignKey(User, on_delete=models.SET_NULL, null=True, related_name="+", verbose_name="by")
    file_names = models.JSONField(default=list)
    # For new articles whose file does not say.
    default_audience = models.CharField(max_length=10, choices=Audience, default=Audience.PUBLIC)
    default_status = models.CharField(max_length=10, choices=Article.Status, default=Article.Status.VALIDATED)
    status = models.CharField(max_length=10, choices=Status, default=Status.READING)
    layouts = models.JSONField(default=dict)
    notes = models.JSONField(default=list)
    choices = models.JSONField(default=dict)  # the admin's, by row, kept while the files are read again
    created_at = models.DateTimeField("uploaded", auto_now_add=True)
    due_at = models.DateTimeField(null=True, db_index=True)
    # It rises with each preview and each decision, so that a stale page is refused.
    version = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        first, *others = self.file_names or ["No files"]
        return f"{first} and {len(others):,} more" if others else first

    @property
    def is_working(self) -> bool:
        return self.status in self.WORKING

    @property
    def defaults(self) -> dict[str, str]:
        return {"audience": self.default_audience, "status": self.default_status}


def _stored_name(file: "ImportFile", name: str) -> str:
    return f"imports/{uuid.uuid4().hex}"


class ImportFile(models.Model):
    # It outlives a deleted import, so that the sweep still finds the content to erase.
    job = models.ForeignKey(Import, on_delete=models.SET_NULL, null=True, related_name="files")
    name = models.CharField(max_length=255)
    content = models.FileField(upload_to=_stored_name)

    def __str__(self) -> str:
        return self.name


class ImportRow(models.Model):
    class Outcome(models.TextChoices):
        REFUSED = "refused"
        CHANGED = "changed"
        ADDED = "added"
        UNCHANGED = "unchanged"

    class Match(models.TextChoices):
        """What the row is to a stored article that it resembles."""

        SAME = "same"
        SEPARATE = "separate"

    job = models.ForeignKey(Import, on_delete=models.CASCADE, related_name="rows")
    outcome = models.CharField(max_length=10, choices=Outcome)
    place = models.TextField()
    key = models.CharField(max_length=200, blank=True)
    title = models.CharField(max_length=500, blank=True)
    detail = models.TextField(blank=True)  # what changes, or why it is refused
    name = models.CharField(max_length=12, blank=True)  # the same each time that the files are read
    has_updates = models.BooleanField(default=False)  # whatever the admin chooses below
    is_edited = models.BooleanField(default=False)  # where the file differs
    is_hidden = models.BooleanField(default=False)  # more than the file has it
    lookalike = models.CharField(max_length=200, blank=True)  # the key of an article that it may be
    match = models.CharField(max_length=10, choices=Match, blank=True)
    # What the admin chose.
    is_skipped = models.BooleanField(default=False)
    overwrites = models.BooleanField(default=False)
    publishes = models.BooleanField(default=False)
    fields = models.JSONField(default=dict)  # emptied once they are saved
    seen_at = models.DateTimeField(null=True)  # when the article that the preview compared was last edited
    is_pending = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["job", "is_pending", "outcome"])]

    def __str__(self) -> str:
        return self.place
