"""What the reasoner is shown of a thread's attachments: the newest, within the budget."""

from django.db.models import Exists, OuterRef

from agents.diagnosis.schema import ShownAttachment
from agents.reasoners.prompt_text import LONGEST_TEXT
from policies.models import Budget, ModelSettings
from support import pictures
from tickets.attachments import reading
from tickets.models import Attachment, Message

MOST_LISTED = 30
MOST_TEXTS = 5
MOST_SCREENSHOTS = 3
# Each call repeats them, so they get a small share of the session's tokens.
TOKENS_FOR_A_CHARACTER = 16
TOKENS_FOR_A_SCREENSHOT = 50_000
SHORTEST_EXCERPT = 1000

NO_ROOM = "Not shown: there is no room for it."
SCREENSHOTS_OFF = "Not shown: this desk does not show you images."
UNREADABLE = "Not shown: this file cannot be read."

HAS_FILES = Exists(Attachment.objects.filter(message=OuterRef("pk")))


def for_prompt(thread: list[Message], *, read_up_to: int, budget: Budget) -> list[ShownAttachment]:
    """Returns the attachments, oldest first. A note's files are left out even if the thread has the note."""
    with_files = [message for message in thread if message.pk and getattr(message, "has_files", True)]
    if not with_files:
        return []
    public = Attachment.objects.filter(message__in=with_files, message__internal=False)
    newest = list(public.select_related("message").order_by("-message_id", "id")[:MOST_LISTED])
    texts = _texts([each for each in newest if each.kind in reading.READABLE], budget)
    screenshots = _screenshots([each for each in newest if each.kind == Attachment.Kind.IMAGE], budget)
    shown = []
    for attachment in sorted(newest, key=lambda each: each.pk):
        text, note = texts.get(attachment, ("", UNREADABLE))
        jpeg, note = screenshots.get(attachment, (None, note))
        is_new = attachment.message_id > read_up_to
        shown.append(
            ShownAttachment(attachment.name, attachment.message.author_role, is_new, text, note, jpeg)
        )
    return shown


def _texts(attachments: list[Attachment], budget: Budget) -> dict[Attachment, tuple[str, str]]:
    room = budget.tokens // TOKENS_FOR_A_CHARACTER
    read = {
        each: reading.extract_of(each) for each in attachments[: min(MOST_TEXTS, room // SHORTEST_EXCERPT)]
    }
    texts = dict.fromkeys(attachments, ("", NO_ROOM))
    # The shortest comes first, so that its unused share goes to the others.
    for done, attachment in enumerate(sorted(read, key=lambda each: len(read[each].text))):
        share = min(room // (len(read) - done), LONGEST_TEXT - 200)  # Redacting again may lengthen it.
        text = reading.cut(attachment, read[attachment].text, share)
        texts[attachment] = text, read[attachment].trouble
        room -= len(text)
    return texts


def _screenshots(attachments: list[Attachment], budget: Budget) -> dict[Attachment, tuple[bytes | None, str]]:
    if not (attachments and ModelSettings.current().sees_screenshots):
        return dict.fromkeys(attachments, (None, SCREENSHOTS_OFF))
    shown = attachments[: min(MOST_SCREENSHOTS, budget.tokens // TOKENS_FOR_A_SCREENSHOT)]
    return {each: _redrawn(each) if each in shown else (None, NO_ROOM) for each in attachments}


def _redrawn(attachment: Attachment) -> tuple[bytes | None, str]:
    try:
        with attachment.file.open("rb") as file:
            jpeg = pictures.redraw(file)
    except OSError:
        jpeg = None
    return jpeg, "" if jpeg else UNREADABLE
