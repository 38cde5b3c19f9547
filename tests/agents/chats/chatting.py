import json

from agents.chats import actions as chats
from agents.models import Chat
from tests.agents.driving import QUOTE, work
from tests.scripted_api import sections

QUESTION = "My files stopped syncing and the tray icon is grey."
CITED = [{"article_key": "sync_paused", "quote": QUOTE}]
DRAFT = {
    "summary": "Not syncing.",
    "subject": "Files do not sync",
    "body": "The icon is grey.",
    "category": None,
}


def choose(action, **changes):
    return {"action": action, "query": None, "citations": [], "reply": None} | changes


SOLVE = choose("propose_solution", citations=CITED, reply="Choose Resume in the tray menu.")
DRAFTING = [choose("write_draft"), DRAFT, choose("await_user_confirm")]


def worked(chat):
    work()
    return Chat.objects.get(pk=chat.pk)


def start(customer, product, question=QUESTION, **options):
    return worked(chats.start(actor=customer, product=product, question=question, **options))


def resume(chat, **reply):
    chats.resume(chat=chat, actor=chat.customer, prompt_id=chat.prompt_id, **reply)
    return worked(chat)


def confirm(chat, **edits):
    chats.confirm(chat=chat, actor=chat.customer, edits=edits, channel="portal")
    return chat.ticket


def last_result(request):
    """What the supervisor was told of its last action."""
    return json.loads(sections(request)["untrusted_action_results"][-1])
