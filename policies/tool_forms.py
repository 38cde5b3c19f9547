import json
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.html import format_html

from policies.models import Connection, Tool
from policies.rules import EXAMPLES
from support import limits
from support.forms import LinesField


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
    """An empty box and an empty value are the same."""

    empty: type = dict

    def to_python(self, value: Any) -> Any:
        parsed = super().to_python(value)
        return self.empty() if parsed is None else parsed

    def prepare_value(self, value: Any) -> Any:
        return super().prepare_value(None if value == self.empty() else value)


class JsonListField(JsonObjectField):
    empty = list


class ConnectionField(forms.ModelChoiceField[Connection]):
    def label_from_instance(self, connection: Connection) -> str:
        return f"{connection} ({connection.product})"


def _with_example(text: str, example: str) -> str:
    return format_html("{} <code>{}</code>", text, example)


class ToolForm(forms.ModelForm[Tool]):
    class Meta:
        field_classes = {
            **dict.fromkeys(["arguments", "query", "choose_from", "limit"], JsonObjectField),
            **dict.fromkeys(["requires", "raise_risk"], JsonListField),
            **dict.fromkeys(["body", "form"], JsonField),
            **dict.fromkeys(["keep", "links", "verifies"], LinesField),
            "connection": ConnectionField,
        }
        widgets = {
            **dict.fromkeys(
                ["description", "url", "result", "summary", "passes_when"],
                forms.TextInput(attrs={"class": "wide"}),
            ),
            **dict.fromkeys(["keep", "links", "verifies"], forms.Textarea(attrs={"rows": 3, "cols": 80})),
            "products": forms.CheckboxSelectMultiple,
        }
        help_texts = {
            "key": "What the model and runbooks call it. It cannot be changed later.",
            "arguments": _with_example(
                "What the model fills in, as a JSON Schema:",
                '{"type": "object", "properties": {"device": {"type": "string"}}, "required": ["device"]}',
            ),
            "connection": "Optional. It holds the service's address and sign-in, for many tools.",
            "url": _with_example("A full address or, with a connection, a path:", "/v1/customers"),
            "query": _with_example("A JSON object:", '{"email": "{customer.email}"}'),
            "form": _with_example(
                "Sent URL-encoded, in place of a JSON body:", '{"charge": "{arguments.charge}"}'
            ),
            "credential": "With no connection: the TOOL_SECRET_… variable to send as a bearer token.",
            "timeout": "From 1 to 60 seconds, for the whole call.",
            "result": _with_example(
                "JMESPath that reshapes the answer before anything reads it:", "only(data)"
            ),
            "keep": "One on each line, such as state or plan.name. Only these are stored. Empty keeps all.",
            "links": _with_example(
                "The fields whose links the AI may pass on, one on each line:", "portal_url"
            ),
            "summary": _with_example(
                "What a call will do, for the customer and the approver:",
                "Refund {money(chosen.charge.amount, chosen.charge.currency)}.",
            ),
            "choose_from": _with_example(
                "An argument must be in a list that was fetched for this customer:", EXAMPLES["choose_from"]
            ),
            "requires": _with_example("Unless each holds, the ticket goes to staff:", EXAMPLES["requires"]),
            "raise_risk": _with_example("Some calls need consent or approval:", EXAMPLES["raise_risk"]),
            "limit": _with_example(
                "Past this many calls in 24 hours, staff must approve:", EXAMPLES["limit"]
            ),
            "verifies": "The problem types that this is the check for, one on each line.",
            "passes_when": _with_example(
                "JMESPath on the result, before any field is dropped:", "state == 'healthy'"
            ),
            "products": "Used when “All products” is not ticked.",
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if isinstance(field := self.fields.get("connection"), ConnectionField):
            connections = Connection.objects.select_related("product")
            field.queryset = (
                connections.filter(product=self.instance.product_id) if self.instance.pk else connections
            )

    def add_error(self, field: str | None, error: Any) -> None:
        """The model checks the fields of both kinds of tool, and a form shows only those of one."""
        if not hasattr(error, "error_dict"):
            return super().add_error(field, error)
        for name, errors in error.error_dict.items():
            super().add_error(name if name in self.fields else None, errors)
        return None
