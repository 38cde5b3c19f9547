from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.hashers import make_password
from django.db import models, transaction
from django.db.models.functions import Lower
from django.dispatch import Signal
from django.http import HttpRequest
from django.utils.translation import gettext
from simple_history.models import HistoricalRecords

# Sent inside the transaction that deactivates a colleague or makes them a customer.
# It carries `user`, and `actor`, which is None for a command.
left_team = Signal()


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
