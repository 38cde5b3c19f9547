from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.core.validators import DomainNameValidator
from django.http import HttpRequest
from simple_history.admin import SimpleHistoryAdmin

from policies import tool_admin  # noqa: F401  (registers its pages)
from policies.models import AskSettings, Budget, ConfidencePolicy, ModelSettings, Severity
from support.admin import SingletonAdmin
from support.forms import LinesField


class ConfidencePolicyForm(forms.ModelForm[ConfidencePolicy]):
    person_severities = forms.MultipleChoiceField(
        label="Always a person for these severities",
        choices=Severity.choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    class Meta:
        field_classes = {"person_problem_types": LinesField}


@admin.register(ConfidencePolicy)
class ConfidencePolicyAdmin(SimpleHistoryAdmin):
    form = ConfidencePolicyForm
    list_display = ["applies_to", "high", "low", "max_questions"]
    list_filter = ["product"]
    list_select_related = ["product", "category__product"]
    ordering = ["id"]

    def applies_to(self, policy: ConfidencePolicy) -> str:
        return str(policy)

    def get_exclude(self, request: HttpRequest, obj: ConfidencePolicy | None = None) -> list[str]:
        return ["product", "category"] if obj and obj.is_system_default else []

    def has_delete_permission(self, request: HttpRequest, obj: ConfidencePolicy | None = None) -> bool:
        return not (obj and obj.is_system_default) and super().has_delete_permission(request, obj)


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
                raise ValidationError(
                    f"“{domain}” is not a domain. Write it like docs.example.com, with no https://."
                ) from None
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
