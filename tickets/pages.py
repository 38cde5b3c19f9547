"""What the portal's and the desk's pages share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from support import limits
from support.errors import Refused
from tickets import unsent
from tickets.models import Ticket, UnsentForm

PAGE_SIZE = 50


@dataclass(frozen=True)
class Page:
    """One page of a list that is never counted: a row too many shows that there is another."""

    number: int
    tickets: list[Ticket]
    has_next: bool

    @classmethod
    def of(cls, number: int, rows: list[Ticket]) -> Self:
        return cls(number, rows[:PAGE_SIZE], has_next=len(rows) > PAGE_SIZE)


def page_of(tickets: QuerySet[Ticket], request: HttpRequest) -> Page:
    asked = request.GET.get("page", "1")
    if not (asked.isdecimal() and len(asked) < 9 and (number := int(asked))):
        raise Http404
    start = (number - 1) * PAGE_SIZE
    return Page.of(number, list(tickets[start : start + PAGE_SIZE + 1]))


def render_live(
    request: HttpRequest, name: str, context: dict[str, Any], *, state: Iterable[object], status: int = 200
) -> HttpResponse:
    """The page `name`.html. Its polls get `name`_update.html, or 204 while `state` is what they last saw."""
    version = salted_hmac("page version", repr(list(state))).hexdigest()[:16]
    if "version" not in request.GET:
        return render(request, f"{name}.html", context | {"version": version}, status=status)
    if request.GET["version"] == version:
        return HttpResponse(status=204)
    return render(request, f"{name}_update.html", context | {"version": version, "is_update": True})


@contextmanager
def showing_refusals(request: HttpRequest) -> Iterator[None]:
    """A refusal ends the block, and is shown as an error on the next page."""
    try:
        yield
    except Refused as refusal:
        messages.error(request, str(refusal))


def posted_number(text: str) -> int:
    if not (text.isdecimal() and len(text) < 19):
        raise Refused(_("The form is incomplete. Nothing was changed: try again."))
    return int(text)


def unsent_form(request: HttpRequest) -> UnsentForm:
    """Returns the kept text for a live page's reply box. A poll does not show the box, so it reads none."""
    return UnsentForm() if "version" in request.GET else unsent.for_page(request)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return render(request, "400.html", {"reason": limits.REQUEST_ERRORS.get(type(exception), "")}, status=400)
