from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models.functions import Lower
from simple_history.models import HistoricalRecords

from support import credentials
from support.origins import clean_origin

DAYS = [MinValueValidator(1), MaxValueValidator(365)]


class Product(models.Model):
    class Mode(models.TextChoices):
        LIVE = "live", "Live: the AI works each new ticket first"
        DRAFT = "draft", "Draft: tickets go to staff, with a reply that the AI suggests"
        OFF = "off", "Off: tickets go straight to staff"

    class UnprovenFixes(models.TextChoices):
        REVIEW = "review", "Review: staff take a last look"
        ACCEPT = "accept", "Accept: the ticket is resolved in the customer's name"

    class HelpCentre(models.TextChoices):
        SIGNED_IN = "signed_in", "Only for those who have signed in"
        PUBLIC = "public", "Public: anyone may read it, and search engines too"

    name = models.CharField(max_length=200)
    slug = models.SlugField(max_length=100, unique=True, help_text="Names the product in the API.")
    mode = models.CharField("AI mode", max_length=10, choices=Mode, default=Mode.LIVE)
    remind_after_days = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        validators=DAYS,
        help_text="Reminds a customer who has not answered for this long. Leave empty to wait without limit.",
    )
    close_after_days = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        validators=DAYS,
        help_text="Closes the ticket this long after the reminder. Leave empty to remind only.",
    )
    ask_for_rating = models.BooleanField(
        default=True, help_text="Mails the customer for a rating an hour after staff resolve their ticket."
    )
    guidance = models.TextField(
        max_length=2000,
        blank=True,
        help_text="Your words on tone and terms, for the model. They change no permission or threshold.",
    )
    context = models.JSONField(
        "look-ups before the first diagnosis",
        default=list,
        blank=True,
        help_text="Keys of low-risk, read-only tools, one on each line.",
    )
    early_look_ups = models.BooleanField(
        default=True,
        help_text="The model may use low-risk, read-only tools before it is sure of the problem.",
    )
    unproven_fixes = models.CharField(
        max_length=10,
        choices=UnprovenFixes,
        default=UnprovenFixes.REVIEW,
        help_text="What happens when the customer says that a fault is fixed, and no check covers it.",
    )
    watch_hours = models.PositiveSmallIntegerField(
        default=24,
        validators=[MaxValueValidator(720)],
        help_text="How long a failing check is tried again in the background. 0 switches that off.",
    )
    help_centre = models.CharField(max_length=10, choices=HelpCentre, default=HelpCentre.SIGNED_IN)
    colour = models.CharField(
        max_length=7,
        blank=True,
        validators=[RegexValidator(r"\A#[0-9a-fA-F]{6}\Z", "Write a colour as #1f6feb.")],
        help_text="Of the help centre and the widget, such as #1f6feb.",
    )
    widget_origins = models.JSONField(
        default=list,
        blank=True,
        help_text="The sites that may show the widget, one on each line, such as https://app.example.com. "
        "With none, the widget is off.",
    )
    widget_secret = models.CharField(
        max_length=100,
        blank=True,
        validators=[RegexValidator(credentials.WIDGET.pattern, credentials.WIDGET.bad_name)],
        help_text="The environment variable that holds the key with which your app signs identities. "
        "With none, every visitor is a stranger.",
    )
    history = HistoricalRecords()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.close_after_days and self.remind_after_days is None:
            raise ValidationError({"close_after_days": "It counts from the reminder, so set that too."})
        try:
            self.widget_origins = list(dict.fromkeys(map(clean_origin, self.widget_origins)))
        except ValidationError as error:
            raise ValidationError({"widget_origins": error}) from None

    def lock(self) -> None:
        """Until the transaction ends, others wait to add or change this product's runbooks and cases."""
        Product.objects.select_for_update(no_key=True).get(pk=self.pk)

    def category_named(self, name: str | None) -> "Category | None":
        """Ignores letter case in Python, because SQLite can do so only for ASCII."""
        wanted = (name or "").casefold()
        return next((each for each in self.categories.all() if each.name.casefold() == wanted), None)


class Logo(models.Model):
    """It is a row, so that a backup holds it, and has its own table, so that no other query reads it."""

    product = models.OneToOneField(Product, on_delete=models.CASCADE, primary_key=True, related_name="+")
    content = models.BinaryField()  # a PNG
    digest = models.CharField(max_length=16)

    def __str__(self) -> str:
        return self.digest


CATEGORY_TAKEN = "This product already has a category of that name."


class Category(models.Model):
    product = models.ForeignKey(Product, on_delete=models.CASCADE, related_name="categories")
    name = models.CharField(max_length=100)
    history = HistoricalRecords()

    class Meta:
        ordering = ["product", "name"]
        verbose_name_plural = "categories"
        constraints = [
            models.UniqueConstraint(
                "product",
                Lower("name"),
                name="category_name_unique_in_product",
                violation_error_message=CATEGORY_TAKEN,
            )
        ]

    def __str__(self) -> str:
        return f"{self.product} / {self.name}"

    def validate_constraints(self, exclude: Collection[str] | None = None) -> None:
        # A form with no product field would skip the check, and fail on saving.
        super().validate_constraints(set(exclude or ()) - {"product"} if self.product_id else exclude)
