"""One button pressed on each ticket that is ticked in a queue."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.http import QueryDict
from django.template.defaultfilters import pluralize

from support.errors import Conflict, Refused
from support.models import User
from tickets import pages
from tickets.desk import buttons
from tickets.models import Ticket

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
    refusals: dict[int, Refused] = field(default_factory=dict)

    def success(self) -> str:
        return self.sentence.format(f"{self.done} ticket{pluralize(self.done)}")

    def failures(self) -> list[str]:
        """A line for each reason, naming its tickets."""
        numbers = defaultdict(list)
        for ticket_id, refusal in self.refusals.items():
            numbers[str(refusal)].append(f"#{ticket_id}")
        return [
            f"{', '.join(each)} {pluralize(each, 'was,were')} not {self.verb}. {reason}"
            for reason, each in numbers.items()
        ]


def press(form: QueryDict, *, actor: User) -> Outcome:
    """Each ticket has a transaction of its own, so one refusal stops no other."""
    action = form.get("action", "hand-back")
    name = action.partition(":")[0]
    if name not in WORDING:
        raise Refused("That is not something you can do to several tickets.")
    outcome, ticked = Outcome(*WORDING[name]), _ticked(form)
    tickets = Ticket.objects.in_bulk(ticked)
    for ticket_id, seen in sorted(ticked.items()):
        try:
            if ticket_id not in tickets:
                raise Conflict("There is no such ticket any more.")
            buttons.change(action, ticket=tickets[ticket_id], actor=actor, seen=seen)
            outcome.done += 1
        except Refused as refusal:
            outcome.refusals[ticket_id] = refusal
    return outcome


def _ticked(form: QueryDict) -> dict[int, int]:
    """A box's value is `ticket:seen`. That of "Select all" lists them, so that it needs no script."""
    pairs = (pair.partition(":") for value in form.getlist("ticket") for pair in value.split())
    ticked = {pages.posted_number(ticket_id): pages.posted_number(seen) for ticket_id, _, seen in pairs}
    if not ticked:
        raise Refused("Tick the tickets first.")
    if len(ticked) > pages.PAGE_SIZE:
        raise Refused(f"The limit is {pages.PAGE_SIZE} tickets at a time.")
    return ticked
