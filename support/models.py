import hashlib
from collections.abc import Collection
from typing import Any, ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models, transaction
from django.db.models.functions import Lower
from django.dispatch import Signal
from django.http import HttpRequest
from django.utils.translation import gettext
from simple_history.models import HistoricalRecords

from support import credentials
from support.origins import clean_origin
from support.prepared import prepared

# Sent inside the transaction that deactivates a colleague or makes them a customer.
# It carries `user`, and `actor`, which is None for a command.
left_team = Signal()


class Singleton(models.Model):
    """The table has one row. Until that is saved, the fields' defaults apply."""

    ID = 1

    id = models.PositiveSmallIntegerField(primary_key=True, default=ID, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self._meta.verbose_name).capitalize()

    @classmethod
    def current(cls) -> Self:
        return _all_rows.first(model=cls) or cls()


@prepared
def _all_rows(*, model: type[Singleton]) -> models.QuerySet[Any]:
    return model._default_manager.all()


class Role(models.TextChoices):
    CUSTOMER = "customer"
    STAFF = "staff"
    ADMIN = "admin"


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email=(username or "").lower())

    def for_email(self, email: str, *, role: str = Role.CUSTOMER, name: str = "") -> "User":
        """The user with this address, created with the given role and name if there is none."""
        defaults = {"role": role, "name": name, "password": make_password(None)}
        return self.get_or_create(email=email.strip().lower(), defaults=defaults)[0]

    def create_superuser(self, email: str, password: str | None = None) -> "User":
        return self.create(email=email.lower(), role=Role.ADMIN, password=make_password(password))

    def team(self) -> models.QuerySet["User"]:
        return self.filter(is_active=True, role__in=[Role.STAFF, Role.ADMIN])


class User(AbstractBaseUser):
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=150, blank=True)
    name_is_from_mail = models.BooleanField(default=False, editable=False)
    # A stranger is a visitor of the widget who has not proved an address. Theirs here is a placeholder.
    is_stranger = models.BooleanField(default=False, editable=False)
    role = models.CharField(
        max_length=10,
        choices=Role,
        default=Role.CUSTOMER,
        db_index=True,
        help_text="Staff work the desk. Admins also configure it here.",
    )
    approves_tool_calls = models.BooleanField(
        default=False,
        help_text="Lets a member of staff approve the AI's high-risk actions. Admins always may.",
    )
    is_active = models.BooleanField("active", default=True, help_text="Untick to end sign-ins and tokens.")
    two_factor_resets = models.PositiveIntegerField("two-factor resets", default=0, editable=False)
    # This counts how often all of the user's sign-ins have been ended.
    sign_outs = models.PositiveIntegerField(default=0, editable=False)
    # By a product's id, this counts how often its app has signed the user out of its widget.
    widget_sign_outs = models.JSONField(default=dict, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    history = HistoricalRecords(
        excluded_fields=[
            "password",
            "last_login",
            "sign_outs",
            "widget_sign_outs",
            "name_is_from_mail",
            "is_stranger",
        ]
    )

    # During a visit to a widget, this is the id of the only product whose rows the user may see.
    product_scope: int | None = None
    # This is where the visit's request came from. Strangers' limits count by it.
    network_address = ""

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "email"
    EMAIL_FIELD = "email"

    class Meta:
        ordering = ["email"]
        constraints = [
            models.CheckConstraint(condition=models.Q(email=Lower("email")), name="user_email_is_lower_case")
        ]

    def __str__(self) -> str:
        return gettext("Visitor") if self.is_stranger else self.name or self.email

    def save(self, *args: Any, **kwargs: Any) -> None:
        if kwargs.get("update_fields") == ["last_login"]:
            # Signing in changes nothing that the history shows.
            User.objects.filter(pk=self.pk).update(last_login=self.last_login)
            return
        # What must follow a change is done here, so that no way of making the change can forget it.
        with transaction.atomic():
            stored = User.objects.select_for_update(no_key=True).filter(pk=self.pk)
            if before := stored.first():
                self.sign_outs, self.widget_sign_outs = before.sign_outs, before.widget_sign_outs
                if before.name and before.name != self.name:
                    self.name_is_from_mail = False
            super().save(*args, **kwargs)
            if before:
                self._after_change(before, stored.get())

    def _after_change(self, before: "User", after: "User") -> None:
        if (before.email, before.is_active) != (after.email, after.is_active):
            self.end_sign_ins_and_tokens()
        elif after.on_team and not before.on_team:
            # Whoever could act for the customer, such as a host app, gains nothing by their joining the team.
            self.end_sign_ins()
            self.api_tokens.exclude(expires_at=None).delete()
        if before.email != after.email:
            # allauth remembers each address that was signed in with, and would go on mailing codes to it.
            self.emailaddress_set.all().delete()  # type: ignore[attr-defined]
        if before.works_the_desk and not after.works_the_desk:
            left_team.send(User, user=after, actor=getattr(self, "_history_user", None))

    @property
    def trusted_name(self) -> str:
        """The name that tools may be told. One from a mail is left out, because anyone can forge it."""
        return "" if self.name_is_from_mail else self.name

    def end_sign_ins(self) -> None:
        """Ends the user's visits to a widget too."""
        User.objects.filter(pk=self.pk).update(sign_outs=models.F("sign_outs") + 1)
        self.refresh_from_db(fields=["sign_outs"])

    def end_sign_ins_and_tokens(self) -> None:
        self.end_sign_ins()
        self.api_tokens.all().delete()

    def clean(self) -> None:
        self.email = self.email.lower()

    def get_session_auth_hash(self) -> str:
        # Django ends each session that holds another hash.
        return f"{super().get_session_auth_hash()}:{self.two_factor_resets + self.sign_outs}"

    @property
    def works_the_desk(self) -> bool:
        return self.is_active and self.on_team

    @property
    def on_team(self) -> bool:
        return self.role != Role.CUSTOMER

    @property
    def is_active_customer(self) -> bool:
        return self.is_active and not self.on_team and not self.is_stranger

    @property
    def is_admin(self) -> bool:
        return self.is_active and self.role == Role.ADMIN

    @property
    def may_approve(self) -> bool:
        return self.is_admin or (self.works_the_desk and self.approves_tool_calls)

    # Django Admin asks these three, and the role answers them all.

    @property
    def is_staff(self) -> bool:
        return self.is_admin

    def has_perm(self, perm: str, obj: object = None) -> bool:
        return self.is_admin

    def has_module_perms(self, app_label: str) -> bool:
        return self.is_admin


class SignedInRequest(HttpRequest):
    """Lets mypy know the user's type in views that require a sign-in."""

    user: User


class SignInPolicy(Singleton):
    require_two_factor = models.BooleanField(
        "require two-factor sign-in of the team",
        default=False,
        help_text="Staff and admins without an authenticator app, you included, must set one up to go on.",
    )
    history = HistoricalRecords()

    class Meta:
        verbose_name = verbose_name_plural = "sign-in policy"


class ApiToken(models.Model):
    """Only a digest is kept, so a copy of the database signs nobody in."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="api_tokens")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    hint = models.CharField("starts with", max_length=8, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    # Only a token from POST /api/customer-tokens expires, and it works only for a customer.
    expires_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return f"{self.hint}…"

    @staticmethod
    def digest_of(token: str) -> str:
        return hashlib.sha256(token.encode()).hexdigest()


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
