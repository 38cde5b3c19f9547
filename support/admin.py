from django.contrib import admin, messages
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.forms import ModelForm
from django.http import HttpRequest
from simple_history.admin import SimpleHistoryAdmin

from support.actions import issue_token
from support.models import ApiToken, Category, Product, User

admin.site.site_header = admin.site.site_title = "Proofdesk admin"
admin.site.index_title = "Configuration"
admin.site.site_url = "/desk/"
admin.site.unregister(Group)  # roles do that job


class ReadOnly:
    """For records, which only the desk and the AI write."""

    def has_add_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


class ReadOnlyAdmin(ReadOnly, admin.ModelAdmin):
    pass


@admin.register(User)
class UserAdmin(admin.ModelAdmin[User]):
    fields = ["email", "name", "role", "is_active"]
    list_display = ["email", "name", "role", "is_active", "last_login"]
    list_filter = ["role", "is_active"]
    search_fields = ["email", "name"]
    actions = ["create_token"]

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        # The last admin cannot lock themselves out.
        return ["role", "is_active"] if obj == request.user else []

    def save_model(self, request: HttpRequest, obj: User, form: ModelForm[User], change: bool) -> None:
        if not change:
            obj.set_unusable_password()
        if change and "email" in form.changed_data:
            # allauth remembers each address that was signed in with, and would go on mailing codes to it.
            obj.emailaddress_set.all().delete()  # type: ignore[attr-defined]
        super().save_model(request, obj, form, change)

    @admin.action(description="Create an API token")
    def create_token(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            token = issue_token(user=user)
            messages.success(request, f"Token for {user.email}, shown only this once: {token}")


@admin.register(ApiToken)
class ApiTokenAdmin(ReadOnlyAdmin):
    list_display = ["hint", "user", "created_at"]
    search_fields = ["user__email", "hint"]

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return True  # deleting a token revokes it


class CategoryInline(admin.TabularInline[Category, Product]):
    model = Category
    extra = 1


@admin.register(Product)
class ProductAdmin(SimpleHistoryAdmin):
    list_display = ["name", "slug", "mode"]
    history_list_display = ["mode"]
    prepopulated_fields = {"slug": ["name"]}
    search_fields = ["name", "slug"]
    inlines = [CategoryInline]


@admin.register(Category)
class CategoryAdmin(SimpleHistoryAdmin):
    list_display = ["name", "product"]
    list_filter = ["product"]
    list_select_related = ["product"]
