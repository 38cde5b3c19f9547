"""From a posted desk form to its action."""

from django.http import QueryDict

from support.errors import Refused
from support.models import User
from tickets import actions
from tickets.models import Priority, Ticket

WRITING = ("reply", "note")
PLAIN = {
    "resolve": actions.resolve,
    "close": actions.close,
    "dismiss-thanks": actions.dismiss_thanks,
    "hand-back": actions.hand_back,
}


def press(form: QueryDict, *, ticket: Ticket, actor: User) -> None:
    """A button's value names the action, with any argument after a colon: `resolve`, `priority:3`."""
    seen, body = _number(form.get("seen", "")), form.get("body", "")
    match form.get("action", "").split(":"):
        case ["reply"]:
            actions.reply(ticket=ticket, actor=actor, body=body, seen=seen)
        case ["note"]:
            actions.add_note(ticket=ticket, actor=actor, body=body)
        case ["take"]:
            actions.take(ticket=ticket, actor=actor)
        case ["unassign"]:
            actions.assign(ticket=ticket, actor=actor, assignee=None, seen=seen)
        case ["assign", user_id] if assignee := User.objects.filter(pk=_number(user_id)).first():
            actions.assign(ticket=ticket, actor=actor, assignee=assignee, seen=seen)
        case ["priority", level] if _number(level) in Priority.values:
            actions.set_priority(ticket=ticket, actor=actor, priority=Priority(int(level)), seen=seen)
        case [name] if name in PLAIN:
            PLAIN[name](ticket=ticket, actor=actor, seen=seen)
        case _:
            raise Refused("That is not something you can do to a ticket.")


def hand_back_ticked(form: QueryDict, *, actor: User) -> tuple[int, dict[int, Refused]]:
    """Each box's value is `ticket:seen`. Gives how many went back, and why each of the others did not."""
    boxes = (value.partition(":") for value in form.getlist("ticket"))
    seen = {_number(ticket_id): _number(event_id) for ticket_id, _, event_id in boxes}
    tickets = list(Ticket.objects.filter(pk__in=seen).order_by("id"))
    if not tickets:
        raise Refused("Tick the tickets to hand back first.")
    refusals = {}
    for ticket in tickets:
        try:
            actions.hand_back(ticket=ticket, actor=actor, seen=seen[ticket.pk])
        except Refused as refusal:
            refusals[ticket.pk] = refusal
    return len(tickets) - len(refusals), refusals


def _number(text: str) -> int:
    if not (text.isdecimal() and len(text) < 19):
        raise Refused("The form is incomplete. Nothing was changed: try again.")
    return int(text)
