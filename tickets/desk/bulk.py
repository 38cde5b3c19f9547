"""One button pressed on many tickets."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.db import transaction
from django.http import QueryDict
from django.template.defaultfilters import pluralize

from support.errors import Conflict, Refused
from support.models import User
from tickets import access, actions, extensions, pages
from tickets.desk import buttons
from tickets.models import HandoffReason, Ticket
from tickets.person_requests import AskedForAPerson, asked_for_a_person

WORDING = {
    "assign": ("Assigned {}.", "assigned"),
    "unassign": ("Unassigned {}.", "unassigned"),
    "resolve": ("Resolved {}.", "resolved"),
    "hand-back": ("Handed {} back to the AI.", "handed back"),
}


@dataclass
class Outcome:
    sentence: str
    verb: str
    done: int = 0
    queued: int = 0
    refusals: dict[int, Refused] = field(default_factory=dict)

    @contextmanager
    def attempt(self, ticket_id: int) -> Iterator[None]:
        """Each ticket has a transaction of its own, so one refusal stops no other."""
        try:
            with transaction.atomic():
                yield
            self.done += 1
        except Refused as refusal:
            self.refusals[ticket_id] = refusal
        except Ticket.DoesNotExist:
            self.refusals[ticket_id] = Conflict("There is no such ticket any more.")

    def success(self) -> str:
        said = self.sentence.format(f"{self.done} ticket{pluralize(self.done)}")
        if self.queued:
            said += f" {self.queued} more will follow in the background, except whoever asked for a person."
        return said

    def failures(self) -> list[str]:
        """A line for each reason, naming its tickets."""
        numbers = defaultdict(list)
        for ticket_id, refusal in self.refusals.items():
            numbers[str(refusal)].append(f"#{ticket_id}")
        return [
            f"{_listed(each)} {pluralize(each, 'was,were')} not {self.verb}. {reason}"
            for reason, each in numbers.items()
        ]


def press(form: QueryDict, *, actor: User) -> Outcome:
    action = form.get("action", "hand-back")
    name = action.partition(":")[0]
    if name not in WORDING:
        raise Refused("That is not something you can do to several tickets.")
    outcome = Outcome(*WORDING[name])
    ticked = _ticked(form)
    visible = access.visible_tickets(actor).filter(pk__in=ticked).values_list("pk", flat=True)
    for ticket_id, seen in sorted(ticked.items()):
        with outcome.attempt(ticket_id):
            if ticket_id not in visible:
                raise Ticket.DoesNotExist
            ticket = locked(ticket_id)
            if name == "hand-back":
                require_fit_for_the_ai(ticket)
            elif name != "unassign":
                _require_no_pending_decision(ticket)
            buttons.change(action, ticket=ticket, actor=actor, seen=seen)
    return outcome


def locked(ticket_id: int) -> Ticket:
    ticket = Ticket(pk=ticket_id)
    actions.lock(ticket)
    return ticket


def require_fit_for_the_ai(ticket: Ticket) -> None:
    """Staff can overrule either on the ticket's own page, where they see what the customer wrote."""
    if ticket.handoff_reason == HandoffReason.IMPORTED:
        raise Conflict("The AI does not answer old mail that was imported.")
    if not (ticket.is_with_ai or ticket.is_finished) and asked_for_a_person(ticket):
        raise AskedForAPerson("The customer asked for a person.")


def _require_no_pending_decision(ticket: Ticket) -> None:
    """Stopping the AI cancels the action. Only the ticket's own page shows which action that is."""
    if ticket.awaits_approval:
        raise Conflict("That would cancel an action that waits for approval. Open the ticket to decide.")
    if ticket.is_with_ai and (extensions.pending_choice(ticket) or {}).get("type") == "consent":
        raise Conflict("That would cancel an action that waits for consent. Open the ticket first.")


def _listed(numbers: list[str]) -> str:
    rest = len(numbers) - pages.PAGE_SIZE
    return ", ".join(numbers[: pages.PAGE_SIZE]) + (f" and {rest} more" if rest > 0 else "")


def _ticked(form: QueryDict) -> dict[int, int]:
    """A box's value is `ticket:seen`. That of "Select all" lists them, so that it needs no script."""
    pairs = (pair.partition(":") for value in form.getlist("ticket") for pair in value.split())
    ticked = {pages.posted_number(ticket_id): pages.posted_number(seen) for ticket_id, _, seen in pairs}
    if not ticked:
        raise Refused("Tick the tickets first.")
    if len(ticked) > pages.PAGE_SIZE:
        raise Refused(f"The limit is {pages.PAGE_SIZE} tickets at a time.")
    return ticked
