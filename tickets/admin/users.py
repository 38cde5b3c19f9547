"""The Users and Erasures pages. They are not in `support`, because deleting a user is an erasure."""

from itertools import pairwise
from typing import Any

from django.contrib import admin, messages
from django.contrib.auth import update_session_auth_hash
from django.db.models import Exists, OuterRef, QuerySet
from django.forms import ModelForm
from django.http import HttpRequest
from django.utils import timezone
from django.utils.formats import localize
from django.utils.html import format_html_join

from support.actions import RESET_BY, issue_token, reset_two_factor
from support.admin import KeptForTickets, NoRevert, ReadOnlyAdmin
from support.models import SignedInRequest, User
from support.two_factor import APPS
from tickets.models import Erasure
from tickets.pages import showing_refusals
from tickets.records.erasing import erase_user


@admin.register(User)
class UserAdmin(NoRevert, KeptForTickets):
    instead_of_deleting = (
        "Untick “Active” instead: that ends this user's sign-ins and tokens. "
        "To remove a customer with all their data, use “Export or erase” on their page."
    )
    list_display = ["email", "name", "role", "is_active", "two_factor", "last_login"]
    list_filter = ["role", "is_active"]
    search_fields = ["email", "name"]
    actions = ["create_token", "reset_lost_device"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        users = super().get_queryset(request).filter(is_stranger=False)
        return users.annotate(has_app=Exists(APPS.filter(user=OuterRef("pk"))))

    def get_fields(self, request: HttpRequest, obj: User | None = None) -> list[Any]:
        resets = ["resets"] if obj and obj.two_factor_resets else []
        return ["email", "name", "role", "approves_tool_calls", "is_active", *resets]

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        # The last admin cannot lock themselves out.
        return ["resets", "role", "is_active"] if obj == request.user else ["resets"]

    def get_form(self, *args: Any, **kwargs: Any) -> type[ModelForm[User]]:
        help_texts = {"email": "Changing it ends this user's sign-ins and tokens."}
        return super().get_form(*args, help_texts=help_texts, **kwargs)

    @admin.display(description="two-factor", boolean=True, ordering="has_app")
    def two_factor(self, user: Any) -> bool:
        return user.has_app

    @admin.display(description="two-factor resets")
    def resets(self, user: User) -> str:
        lines = (
            (localize(timezone.localtime(later.history_date)), _who_reset(later))
            for later, earlier in pairwise(user.history.select_related("history_user"))
            if later.two_factor_resets > earlier.two_factor_resets
        )
        return format_html_join("", "<div>{}, by {}</div>", lines)

    def save_model(self, request: HttpRequest, obj: User, form: ModelForm[User], change: bool) -> None:
        if not change:
            obj.set_unusable_password()
        super().save_model(request, obj, form, change)
        if obj == request.user and "email" in form.changed_data:
            update_session_auth_hash(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return obj != request.user and super().has_delete_permission(request, obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """An erasure also removes records that Admin cannot delete by themselves, such as unsent mail."""
        listed, counts, forbidden, protected = super().get_deleted_objects(objs, request)
        return listed, counts, forbidden & {self.opts.verbose_name}, protected

    def log_deletions(self, request: HttpRequest, queryset: Any) -> list[Any]:
        return []  # the log would name them, and Erasures has the record

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        self.delete_queryset(request, [obj])

    def delete_queryset(self, request: Any, queryset: Any) -> None:
        for user in queryset:
            with showing_refusals(request):
                erase_user(user=user, actor=request.user)

    @admin.action(description="Create an API token")
    def create_token(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            with showing_refusals(request):
                token = issue_token(user=user)
                messages.success(request, f"Token for {user.email}, shown only this once: {token}")

    @admin.action(description="Reset two-factor sign-in")
    def reset_lost_device(self, request: SignedInRequest, users: QuerySet[User]) -> None:
        for user in users:
            with showing_refusals(request):
                reset_two_factor(user=user, actor=request.user)
                messages.success(request, f"{user.email} is signed out, and can set up a new app.")


def _who_reset(record: Any) -> str:
    if record.history_user:
        return record.history_user.email
    operator = (record.history_change_reason or "").partition(RESET_BY)[2]
    return operator or "a command, or an admin who has been deleted"


@admin.register(Erasure)
class ErasureAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "customer_number", "tickets", "actor"]
    list_select_related = ["actor"]
    empty_value_display = "The command line"
