from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.core.validators import DomainNameValidator
from simple_history.admin import SimpleHistoryAdmin

from policies.models import AskSettings, Budget, Grant, ModelPrice, ModelSettings, Tool
from policies.models.prices import TOKEN_KINDS
from support.admin import NoRevert, SingletonAdmin
from support.forms import LinesField

admin.site.register([Budget, ModelSettings], SingletonAdmin)


class AskSettingsForm(forms.ModelForm[AskSettings]):
    class Meta:
        field_classes = {"web_domains": LinesField}

    def clean_web_domains(self) -> list[str]:
        """The provider would refuse every search over one bad line."""
        domains: list[str] = self.cleaned_data["web_domains"]
        for domain in domains:
            try:
                DomainNameValidator(accept_idna=False)(domain.partition("/")[0])
            except ValidationError:
                message = f"“{domain}” is not a domain. Write it like docs.example.com, with no https://."
                raise ValidationError(message) from None
        return domains


@admin.register(AskSettings)
class AskSettingsAdmin(SingletonAdmin):
    form = AskSettingsForm
    fieldsets = [
        ("Router", {"fields": ["router_enabled", "router_floor"]}),
        ("Web search", {"fields": ["web_search", "web_domains"]}),
        (
            "Caps",
            {
                "description": "A chat that runs out of steps or tokens ends in a draft that can be filed.",
                "fields": ["steps", "questions", "tool_uses", "tokens", "daily_chats", "daily_answers"],
            },
        ),
        (
            "Strangers in the widget",
            {
                "description": "An answer, a chat, a draft and a ticket that the AI works are one use each. "
                "Past a limit, a stranger gets search and a form that goes to staff, until midnight.",
                "fields": ["stranger_daily", "stranger_network_daily", "all_strangers_daily"],
            },
        ),
        (
            "Models",
            {
                "description": "Leave one empty to use the model in Model settings.",
                "fields": [
                    *["router_model", "supervisor_model"],
                    *["clarifier_model", "classifier_model", "draft_writer_model"],
                ],
            },
        ),
    ]


@admin.register(Grant)
class GrantAdmin(NoRevert, SimpleHistoryAdmin):
    list_display = ["permission", "product", "unlocks"]
    list_filter = ["product"]
    list_select_related = ["product"]
    search_fields = ["permission"]

    def unlocks(self, grant: Grant) -> str:
        tools = Tool.objects.for_product(grant.product_id).filter(permission=grant.permission)
        return ", ".join(map(str, tools)) or "No tool needs this permission."


@admin.register(ModelPrice)
class ModelPriceAdmin(SimpleHistoryAdmin):
    list_display = ["model", "input", "output", "cache_write", "cache_read", "starts_at"]
    fieldsets = [
        (None, {"fields": ["model", "starts_at"]}),
        ("US dollars for a million tokens", {"fields": TOKEN_KINDS}),
    ]
