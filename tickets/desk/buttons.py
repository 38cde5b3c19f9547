"""From a posted desk form to its action."""

from django.http import QueryDict

from support.errors import Refused
from support.models import User
from tickets import actions, extensions
from tickets.attachments.storing import Files
from tickets.models import Priority, Ticket
from tickets.pages import posted_number

WRITING = ("reply", "note")
PLAIN = {
    "resolve": actions.resolve,
    "close": actions.close,
    "dismiss-thanks": actions.dismiss_thanks,
    "hand-back": actions.hand_back,
    "unpublish": actions.unpublish,
}


def press(form: QueryDict, *, files: Files, ticket: Ticket, actor: User) -> None:
    """A button's value names the action, with any argument after a colon: `resolve`, `priority:3`."""
    seen, body = posted_number(form.get("seen", "")), form.get("body", "")
    match form.get("action", "").split(":"):
        case ["reply"]:
            actions.reply(ticket=ticket, actor=actor, body=body, files=files, seen=seen)
        case ["note"]:
            actions.add_note(ticket=ticket, actor=actor, body=body, files=files)
        case ["take"]:
            actions.take(ticket=ticket, actor=actor)
        case ["unassign"]:
            actions.assign(ticket=ticket, actor=actor, assignee=None, seen=seen)
        case ["assign", user_id] if assignee := User.objects.filter(pk=posted_number(user_id)).first():
            actions.assign(ticket=ticket, actor=actor, assignee=assignee, seen=seen)
        case ["priority", level] if posted_number(level) in Priority.values:
            actions.set_priority(ticket=ticket, actor=actor, priority=Priority(int(level)), seen=seen)
        case ["publish"]:
            actions.publish(ticket=ticket, actor=actor, title=form.get("title", ""), seen=seen)
        case [name] if name in PLAIN:
            PLAIN[name](ticket=ticket, actor=actor, seen=seen)
        case _:
            extensions.press(form.get("action", ""), ticket=ticket, actor=actor)


def hand_back_ticked(form: QueryDict, *, actor: User) -> tuple[int, dict[int, Refused]]:
    """Each box's value is `ticket:seen`. Gives how many went back, and why each of the others did not."""
    boxes = (value.partition(":") for value in form.getlist("ticket"))
    seen = {posted_number(ticket_id): posted_number(event_id) for ticket_id, _, event_id in boxes}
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
