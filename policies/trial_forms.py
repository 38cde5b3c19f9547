"""What an admin types to try a tool."""

import json
from contextlib import suppress
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from policies.arguments import argument_error
from policies.chains import tools_behind
from policies.definitions import storage_error
from policies.expressions.scope import members
from policies.http_tools import Subject
from policies.models import Tool
from policies.tool_forms import JsonObjectField
from support.models import User


class TrialForm(forms.Form):
    """Asks only for what this tool, and the look-ups behind it, use."""

    email = forms.EmailField(label="Customer's email")
    ticket_id = forms.IntegerField(label="Ticket number", min_value=1)
    steps = JsonObjectField(required=False, help_text="As JSON, the value that each runbook step would have.")
    arguments = JsonObjectField(required=False, help_text="As JSON, the way the model would give them.")

    def __init__(self, tool: Tool, data: Any = None) -> None:
        super().__init__(None if data is None else _with_choice(data))
        self.tool = tool
        self.customer = User()
        self.names = tool.names.union(*(each.names for each in tools_behind(tool.names, tool.peers)))
        self.initial = {
            "steps": dict.fromkeys(members(self.names, "steps")),
            "arguments": dict.fromkeys(tool.argument_names, ""),
        }
        needed = {"email": tool.uses_identity, "ticket_id": "ticket.id" in self.names, **self.initial}
        self.fields = {name: field for name, field in self.fields.items() if needed[name]}

    def clean_email(self) -> str:
        email = self.cleaned_data["email"].lower()
        self.customer = User.objects.filter(email=email).first() or User(email=email)
        if not self.customer.pk and self.names & {"customer.id", "customer.name"}:
            raise ValidationError("No user has this address, and the request needs their id or name.")
        return email

    def clean_steps(self) -> Any:
        steps = self.cleaned_data["steps"]
        if not isinstance(steps, dict):
            raise ValidationError('Give an object with each step\'s id, such as {"amount": 2}.')
        if error := storage_error(steps):
            raise ValidationError(error)
        return steps

    def clean_arguments(self) -> Any:
        arguments = self.cleaned_data["arguments"]
        # The look-ups must run before there is anything to choose from, so the trial checks such a tool.
        is_checked_later = self.tool.choose_from and isinstance(arguments, dict)
        if not is_checked_later and (error := argument_error(self.tool.arguments, arguments)):
            raise ValidationError(error)
        return arguments

    def call_details(self) -> dict[str, Any]:
        subject = Subject(
            email=self.customer.email,
            name=self.customer.trusted_name,
            customer_id=self.customer.pk or 0,
            ticket_id=self.cleaned_data.get("ticket_id", 0),
        )
        return {"subject": subject} | {
            name: self.cleaned_data.get(name, {}) for name in ("arguments", "steps")
        }


def _with_choice(data: Any) -> Any:
    """Puts the value of the button that was pressed among the typed arguments, if they are an object."""
    data = data.copy()
    with suppress(KeyError, ValueError, TypeError, RecursionError):
        arguments = json.loads(data.get("arguments", "").strip() or "{}") | json.loads(data["choose"])
        data["arguments"] = json.dumps(arguments, indent=2)
    return data
