"""From a posted desk form to its action."""

from django.db import transaction

from support.errors import Refused
from support.models import User
from tickets import actions, extensions
from tickets.actions.staff import await_customer, hold_if_overtaken
from tickets.attachments.storing import Files
from tickets.models import Message, Priority, Ticket
from tickets.pages import posted_number
from tickets.unsent import PostedForm, unanswered_messages

WRITING = ("reply", "note")
PLAIN = {
    "take": actions.take,
    "resolve": actions.resolve,
    "dismiss-thanks": actions.dismiss_thanks,
    "spam": actions.mark_spam,
    "not-spam": actions.mark_not_spam,
    "hand-back": actions.hand_back,
    "unpublish": actions.unpublish,
}


def empties_the_box(action: str) -> bool:
    return action in WRITING or action in extensions.translating_buttons()


def is_sending(action: str) -> bool:
    return empties_the_box(action) or action.partition(":")[0] in extensions.replying


def press(posted: PostedForm, *, ticket: Ticket, actor: User) -> None:
    """A button's value names the action, with any argument after a colon: `resolve`, `priority:3`."""
    form = posted.request.POST
    action, seen = form.get("action", ""), posted_number(form.get("seen", ""))
    read, awaits_customer = posted_number(form.get("read") or str(seen)), "awaits_customer" in form

    def write(files: Files) -> Message:
        body = form.get("body", "")
        if action == "note":
            return actions.add_note(ticket=ticket, actor=actor, body=body, files=files)
        translate = extensions.translating_buttons().get(action)
        return actions.reply(
            ticket=ticket,
            actor=actor,
            body=translate(ticket, actor, _typed_reply(posted)) if translate else body,
            translated_from=body if translate else "",
            files=files,
            seen=read,
            awaits_customer=awaits_customer,
        )

    match action.split(":", 1):
        case [name] if empties_the_box(name):
            posted.send(write, to=f"{name}:{ticket.pk}", unanswered=unanswered_messages())
        case [name] if name in extensions.reply_box_buttons():
            extensions.reply_box_buttons()[name](ticket, actor, _typed_reply(posted))
        case [name, *_] if name in extensions.replying:
            with transaction.atomic():
                hold_if_overtaken(ticket=ticket, actor=actor, seen=read)
                extensions.press(action, ticket=ticket, actor=actor)
                if awaits_customer:
                    await_customer(ticket=ticket)
        case ["close", seen_when_asked]:
            actions.close(ticket=ticket, actor=actor, seen=posted_number(seen_when_asked))
        case ["publish"]:
            actions.publish(ticket=ticket, actor=actor, title=form.get("title", ""), seen=seen)
        case ["tag"]:
            actions.add_tags(ticket=ticket, actor=actor, names=form.get("tag", ""), seen=seen)
        case _:
            change(action, ticket=ticket, actor=actor, seen=seen)


def _typed_reply(posted: PostedForm) -> str:
    if posted.fields.get("mode") == "note":
        raise Refused("You are writing a note, which the customer never gets. Switch to Reply first.")
    return posted.fields.get("body", "")


def insert(action: str, posted: PostedForm, *, ticket: Ticket, actor: User) -> str:
    """The text for the reply box: what was typed, and then what the button gives."""
    name, _, argument = action.partition(":")
    typed = posted.fields.get("body", "").replace("\r\n", "\n").strip()
    if posted.fields.get("mode") == "note" and (typed or posted.files.digests):
        raise Refused("Add or clear the note that you are writing first.")  # or it would join a reply
    text = extensions.insert_buttons()[name](ticket, actor, argument)
    return typed if text in typed else f"{typed}\n\n{text}".strip()


def change(action: str, *, ticket: Ticket, actor: User, seen: int) -> None:
    """Runs the action of a button that needs nothing typed."""
    match action.split(":", 1):
        case ["unassign"]:
            actions.assign(ticket=ticket, actor=actor, assignee=None, seen=seen)
        case ["assign", user_id] if assignee := User.objects.filter(pk=posted_number(user_id)).first():
            actions.assign(ticket=ticket, actor=actor, assignee=assignee, seen=seen)
        case ["priority", level] if posted_number(level) in Priority.values:
            actions.set_priority(ticket=ticket, actor=actor, priority=Priority(int(level)), seen=seen)
        case ["language", language]:
            actions.set_language(ticket=ticket, actor=actor, language=language, seen=seen)
        case ["untag", name]:
            actions.remove_tag(ticket=ticket, actor=actor, name=name, seen=seen)
        case [name] if name in PLAIN:
            PLAIN[name](ticket=ticket, actor=actor, seen=seen)
        case _:
            extensions.press(action, ticket=ticket, actor=actor)
