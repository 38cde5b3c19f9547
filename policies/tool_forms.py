import json
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from policies.arguments import argument_error
from policies.http_tools import Subject
from policies.models import Tool
from support import limits
from support.forms import LinesField
from support.models import User


class JsonField(forms.JSONField):
    """Indents what is stored, and says where a mistake is."""

    widget = forms.Textarea(attrs={"rows": 5, "cols": 80, "class": "code", "spellcheck": "false"})

    def to_python(self, value: Any) -> Any:
        try:
            return json.loads(value) if value and value.strip() else None
        except ValueError as error:
            raise ValidationError(f"This is not JSON: {error}.") from None
        except RecursionError:
            raise ValidationError(limits.TOO_DEEP) from None

    def bound_data(self, data: Any, initial: Any) -> Any:
        return forms.fields.InvalidJSONInput(data or "")  # shown again just as it was typed

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, forms.fields.InvalidJSONInput):
            return value
        return "" if value is None else json.dumps(value, indent=2, ensure_ascii=False)


class JsonObjectField(JsonField):
    def to_python(self, value: Any) -> Any:
        parsed = super().to_python(value)
        return {} if parsed is None else parsed


class ToolForm(forms.ModelForm[Tool]):
    class Meta:
        field_classes = {
            "arguments": JsonObjectField,
            "query": JsonObjectField,
            "body": JsonField,
            "keep": LinesField,
            "verifies": LinesField,
        }
        widgets = {
            **dict.fromkeys(["description", "url", "passes_when"], forms.TextInput(attrs={"class": "wide"})),
            **dict.fromkeys(["keep", "verifies"], forms.Textarea(attrs={"rows": 3, "cols": 80})),
            "products": forms.CheckboxSelectMultiple,
        }
        help_texts = {
            "key": "What the model and runbooks call it. It cannot be changed later.",
            "arguments": (
                "What the model fills in, as a JSON Schema: "
                '{"type": "object", "properties": {"device": {"type": "string"}}, "required": ["device"]}'
            ),
            "query": 'A JSON object: {"email": "{customer.email}"}',
            "timeout": "From 1 to 60 seconds, for the whole call.",
            "keep": "One on each line, such as state or plan.name. Only these are stored. Empty keeps all.",
            "verifies": "The problem types that this is the check for, one on each line.",
            "passes_when": "JMESPath on the whole JSON result: state == 'healthy'",
            "products": "Used when “All products” is not ticked.",
        }


class TrialForm(forms.Form):
    """Asks only for what this tool's request uses."""

    email = forms.EmailField(label="Customer's email")
    ticket_id = forms.IntegerField(label="Ticket number", min_value=1)
    arguments = JsonObjectField(required=False, help_text="As JSON, the way the model would give them.")

    def __init__(self, tool: Tool, data: Any = None) -> None:
        super().__init__(data)
        self.tool = tool
        self.customer = User()
        if not tool.uses_identity:
            del self.fields["email"]
        if "ticket.id" not in tool.names:
            del self.fields["ticket_id"]
        if tool.argument_names:
            self.initial["arguments"] = dict.fromkeys(tool.argument_names, "")
        else:
            del self.fields["arguments"]

    def clean_email(self) -> str:
        email = self.cleaned_data["email"].lower()
        self.customer = User.objects.filter(email=email).first() or User(email=email)
        if not self.customer.pk and self.tool.names & {"customer.id", "customer.name"}:
            raise ValidationError("No user has this address, and the request needs their id or name.")
        return email

    def clean_arguments(self) -> Any:
        if error := argument_error(self.tool.arguments, self.cleaned_data["arguments"]):
            raise ValidationError(error)
        return self.cleaned_data["arguments"]

    def call_details(self) -> dict[str, Any]:
        subject = Subject(
            email=self.customer.email,
            name=self.customer.trusted_name,
            customer_id=self.customer.pk or 0,
            ticket_id=self.cleaned_data.get("ticket_id", 0),
        )
        return {"subject": subject, "arguments": self.cleaned_data.get("arguments", {})}
