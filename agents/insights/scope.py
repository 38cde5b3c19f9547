"""Which product and days the page is about."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from agents.models import Chat
from support.models import Product, User
from tickets import access
from tickets.models import Event, IncomingMail, Ticket

USUAL_DAYS = 30
LONGEST_YEARS = 5
YEARS = range(2000, 3000)


@dataclass(frozen=True)
class Scope:
    """Both days are included, from midnight to midnight in the installation's time zone."""

    viewer: User
    since: date
    until: date
    product: Product | None = None

    def tickets(self, path: str = "") -> Q:
        """Matches the tickets opened in this scope, or the rows that reach such a ticket by `path`."""
        return self._received(path) & ~_is_dismissed(path)

    def dismissed(self, path: str) -> Q:
        """Matches what `tickets` leaves out: spam, and bare thanks to a closed ticket."""
        return self._received(path) & _is_dismissed(path)

    def opened(self) -> QuerySet[Ticket]:
        """Leaves out a mailbox's history too, which the desk had no cause to answer."""
        history = IncomingMail.objects.filter(ticket=OuterRef("pk"), is_history=True, message__isnull=False)
        return Ticket.objects.filter(self.tickets(), ~Exists(history))

    def chats(self) -> QuerySet[Chat]:
        return Chat.objects.filter(self._within("session__started_at", "product"))

    @property
    def days(self) -> int:
        return (self.until - self.since).days + 1

    @property
    def unit(self) -> str:
        """The span of one column of the chart, chosen so that there are never many more than sixty."""
        if self.days <= 62:
            return "day"
        return "week" if self.days <= 366 else "month"

    def column_of(self, day: date) -> date:
        """A day's column starts with its week or month, but never before the period does."""
        start = {"day": day, "week": day - timedelta(days=day.weekday()), "month": day.replace(day=1)}
        return max(start[self.unit], self.since)

    def columns(self) -> list[date]:
        return sorted({self.column_of(self.since + timedelta(days=days)) for days in range(self.days)})

    def _received(self, path: str) -> Q:
        prefix = path and f"{path}__"
        visible = access.on_visible_tickets(self.viewer, path or "pk")
        return visible & self._within(f"{prefix}created_at", f"{prefix}product")

    def _within(self, moment: str, product: str) -> Q:
        end = midnight(self.until + timedelta(days=1))
        in_period = Q(**{f"{moment}__gte": midnight(self.since), f"{moment}__lt": end})
        return in_period & Q(**{product: self.product}) if self.product else in_period


def _is_dismissed(path: str) -> Q:
    thanks = Event.objects.filter(ticket=OuterRef(path or "pk"), kind=Event.Kind.THANKS_CLOSED)
    return Q(**{f"{path}__is_spam" if path else "is_spam": True}) | Q(Exists(thanks))


def midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))


def first_of(days: int, *, until: date) -> date:
    return until - timedelta(days=days - 1)


class DayField(forms.DateField):
    def __init__(self, label: str) -> None:
        super().__init__(label=label, required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))

    def validate(self, day: date | None) -> None:
        if day and day.year not in YEARS:
            raise forms.ValidationError(f"Choose a year from {YEARS[0]} to {YEARS[-1]}.")


class ScopeForm(forms.Form):
    product = forms.ModelChoiceField(
        Product.objects.order_by("name"),
        required=False,
        empty_label="All products",
        error_messages={"invalid_choice": "There is no such product."},
    )
    since = DayField("From")
    until = DayField("To")

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if self.errors:
            return given
        until = given["until"] or timezone.localdate()
        since = given["since"] or first_of(USUAL_DAYS, until=until)
        if since > until:
            raise forms.ValidationError("The period ends before it starts.")
        if (until - since).days >= LONGEST_YEARS * 366:
            raise forms.ValidationError(f"The limit is {LONGEST_YEARS} years at a time.")
        return given | {"since": since, "until": until}
