"""From a posted desk form to its action."""

from django.http import QueryDict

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
    match action := form.get("action", ""):
        case "reply":
            read = posted_number(form.get("read") or str(seen))
            actions.reply(ticket=ticket, actor=actor, body=body, files=files, seen=seen, read=read)
        case "note":
            actions.add_note(ticket=ticket, actor=actor, body=body, files=files)
        case "publish":
            actions.publish(ticket=ticket, actor=actor, title=form.get("title", ""), seen=seen)
        case "tag":
            actions.add_tags(ticket=ticket, actor=actor, names=form.get("tag", ""), seen=seen)
        case _:
            change(action, ticket=ticket, actor=actor, seen=seen)


def change(action: str, *, ticket: Ticket, actor: User, seen: int) -> None:
    """The buttons that need nothing typed."""
    match action.split(":", 1):
        case ["take"]:
            actions.take(ticket=ticket, actor=actor)
        case ["unassign"]:
            actions.assign(ticket=ticket, actor=actor, assignee=None, seen=seen)
        case ["assign", user_id] if assignee := User.objects.filter(pk=posted_number(user_id)).first():
            actions.assign(ticket=ticket, actor=actor, assignee=assignee, seen=seen)
        case ["priority", level] if posted_number(level) in Priority.values:
            actions.set_priority(ticket=ticket, actor=actor, priority=Priority(int(level)), seen=seen)
        case ["untag", name]:
            actions.remove_tag(ticket=ticket, actor=actor, name=name, seen=seen)
        case [name] if name in PLAIN:
            PLAIN[name](ticket=ticket, actor=actor, seen=seen)
        case _:
            extensions.press(action, ticket=ticket, actor=actor)
