"""The page that tries a tool for one customer, and the record of who did so."""

from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from agents.tools import limits
from policies.models import Tool
from policies.trial_forms import TrialForm
from policies.trials import try_tool
from support.errors import Refused
from support.models import User
from tickets.models import Ticket

TRIED = "Tried it for"
MOST_TRIES_SHOWN = 50


def trial_page(pages: admin.ModelAdmin[Tool], request: HttpRequest, tool: Tool) -> HttpResponse:
    form, trial = TrialForm(tool, request.POST if request.method == "POST" else None), None
    if form.is_valid():
        try:
            usage, confirmation = limits.usage(tool, form.customer.pk or 0), request.POST.get("confirm", "")
            trial = try_tool(tool, **form.call_details(), usage=usage, confirmation=confirmation)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    if trial and trial.sent_anything:
        # The entry holds addresses and no names, because erasure finds it by the customer's addresses.
        whom = ", ".join(_customers_named(form)) or "no customer"
        ending = trial.outcome.status if trial.outcome else "only its look-ups were sent"
        pages.log_change(request, tool, f"{TRIED} {whom}: {ending}.")
    page = {"title": f"Try {tool.key}", "opts": pages.opts, "tool": tool, "form": form, "trial": trial}
    page["tries"] = latest_tries(str(tool.pk))
    return render(request, "admin/policies/tool/try.html", pages.admin_site.each_context(request) | page)


def _customers_named(form: TrialForm) -> list[str]:
    """Returns their addresses. A request may name a customer directly, by a ticket, or in an argument."""
    given = form.cleaned_data
    values = given.get("arguments", {}).values()
    texts = [value.lower() for value in values if isinstance(value, str) and value.isprintable()]
    addresses = {
        form.customer.email,
        *Ticket.objects.filter(pk=given.get("ticket_id", 0)).values_list("requester__email", flat=True),
        *User.objects.filter(email__in=texts).values_list("email", flat=True),
    }
    return sorted(addresses - {""})


def latest_tries(tool_id: str) -> QuerySet[LogEntry]:
    entries = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(Tool), object_id=tool_id)
    return entries.filter(change_message__startswith=TRIED).select_related("user")[:MOST_TRIES_SHOWN]
