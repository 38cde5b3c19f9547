from typing import Any

from allauth.account import admin as allauth_admin
from allauth.mfa import admin as mfa_admin
from django.contrib import admin
from django.contrib.auth.models import Group
from django.forms import BaseInlineFormSet, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from simple_history.admin import SimpleHistoryAdmin

from support.models import CATEGORY_TAKEN, ApiToken, Category, Product, SignInPolicy, Singleton

admin.site.site_header = admin.site.site_title = "Proofdesk admin"
admin.site.index_title = "Overview"
admin.site.site_url = "/desk/"
admin.site.unregister(Group)  # roles do that job
admin.site.unregister(allauth_admin.EmailAddress)  # a user has one address, on their own page
admin.site.unregister(mfa_admin.Authenticator)  # its page shows the secret


class ReadOnly:
    """Admin may only show these rows, because the desk and the AI write them."""

    def has_add_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


class ReadOnlyAdmin(ReadOnly, admin.ModelAdmin):
    pass


class NoRevert:
    """The history can be read but not reverted to, so going back is a deliberate edit."""

    def has_change_history_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_view_history_or_change_history_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return request.method != "POST"  # the library hides its Revert button, yet saves what is posted


class FixedProduct:
    """A saved row cannot move to another product, because what refers to it belongs to the first."""

    def get_readonly_fields(self, request: HttpRequest, obj: object = None) -> list[str]:
        return ["product"] if obj else []


class SingletonAdmin(SimpleHistoryAdmin):
    """The menu entry leads straight to the one form."""

    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_change", Singleton.ID)

    def get_object(self, request: HttpRequest, object_id: str, from_field: object = None) -> Singleton:
        # The row is stored before its first edit, so that the history can say what that edit changed.
        return self.model.objects.get_or_create(pk=Singleton.ID)[0]

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        context.update(title=context["subtitle"], subtitle=None, show_save_and_continue=False)
        return super().render_change_form(request, context, *args, **kwargs)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


class KeptForTickets(SimpleHistoryAdmin):
    """Says what to do instead when tickets stand in the way of a deletion."""

    delete_confirmation_template = "admin/delete_unless_in_use.html"
    instead_of_deleting: str

    def render_delete_form(self, request: HttpRequest, context: dict[str, Any]) -> HttpResponse:
        protected = context["protected"]
        if len(protected) > 10:
            context["protected"] = [*protected[:10], f"and {len(protected) - 10:,} more"]
        return super().render_delete_form(request, context | {"instead": self.instead_of_deleting})


admin.site.register(SignInPolicy, SingletonAdmin)


@admin.register(ApiToken)
class ApiTokenAdmin(ReadOnlyAdmin):
    list_display = ["hint", "user", "created_at", "expires_at"]
    search_fields = ["user__email", "hint"]

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return True  # deleting a token revokes it


class CategoryFormSet(BaseInlineFormSet):
    def clean(self) -> None:
        super().clean()
        names = [form.cleaned_data["name"].lower() for form in self.forms if form.cleaned_data.get("name")]
        if len(set(names)) < len(names):
            raise ValidationError(CATEGORY_TAKEN)


class CategoryInline(admin.TabularInline[Category, Product]):
    model = Category
    formset = CategoryFormSet
    extra = 1


@admin.register(Product)
class ProductAdmin(KeptForTickets):
    instead_of_deleting = "To keep the AI from its tickets, set its AI mode to “Off”."
    fields = ["name", "slug", "mode", "remind_after_days", "close_after_days", "ask_for_rating"]
    list_display = ["name", "slug", "mode"]
    prepopulated_fields = {"slug": ["name"]}
    search_fields = ["name", "slug"]
    inlines = [CategoryInline]


@admin.register(Category)
class CategoryAdmin(FixedProduct, SimpleHistoryAdmin):
    list_display = ["name", "product"]
    list_filter = ["product"]
    list_select_related = ["product"]
