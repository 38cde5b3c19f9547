"""Model-written conversations in plain English, played on the sample product with the local reasoner."""

from datetime import timedelta

import pytest
from django.db.models import F

from agents.demo.service.accounts import ACTIONS, cause_problem, open_account
from agents.models import ToolCall
from support.models import Product
from tests.agents.driving import outcomes, reply, said_by_ai, work
from tests.factories import TicketFactory

# Each has what is wrong with the account, the moves, who ends the ticket or why staff get it, and the
# outcomes. A move that starts with + is made in the Sync app.
CONVERSATIONS = {
    "four questions": (
        "",
        [
            "How do I cancel my plan?",
            "Thanks. And where can I download my receipts?",
            "Great. One more: can I get back a file I deleted last week?",
            "How do I share a folder with a colleague?",
            "Perfect, that's everything.",
        ],
        "customer confirmed confirmed confirmed confirmed",
    ),
    "a fault and a question": (
        "paused",
        ["My files stopped syncing. Also, how do I get an invoice?", "yes", "+resume", "Done", "Yes"],
        "customer confirmed proven",
    ),
    "a question that is taken back": (
        "full",
        [
            "My storage is full. By the way, how do I get an invoice?",
            "Forget the invoice thing.",
            "+empty-trash",
            "I emptied the trash",
        ],
        "ai withdrawn proven",
    ),
    "one fault in four sentences, put off until tonight": (
        "paused",
        [
            "I edited a spreadsheet last night. It never showed up on my desktop. "
            "I restarted the computer twice. Nothing has synced since.",
            "yes it's grey",
            "I'll try tonight",
            "+resume",
            "That did it",
            "Thanks so much!",
        ],
        "ai proven",
    ),
    "thanks that names the question on the side": (
        "unlinked",
        ["I get error E401", "How do I get an invoice?", "Thanks, found the invoice", "+relink", "Done"],
        "customer recovered confirmed",
    ),
    "a second fault while the first is put off": (
        "paused slow",
        [
            "My files stopped syncing",
            "yes",
            "I'll try tonight. Also uploads are very slow",
            "+resume",
            "Done",
        ],
        "ai proven proven",
    ),
    "a cause and its symptom": (
        "unlinked",
        ["I changed my password and now my laptop is no longer linked", "No thanks", "+relink", "Done"],
        "ai proven",
    ),
    "a second fault in a reply": (
        "full slow",
        ["I get error E507", "+empty-trash", "Done. Oh and uploads are very slow too"],
        "ai proven proven",
    ),
    "fixed before the step": (
        "paused",
        ["My files have stopped syncing", "+resume", "Never mind, I fixed it myself"],
        "ai recovered",
    ),
    "nothing wrong": ("", ["It said that my account is locked", "No"], "customer nothing_wrong"),
    "a full account": ("full", ["nothing uploads", "+empty-trash", "done"], "ai proven"),
    "a refused action": (
        "unlinked",
        ["I get error E401", "Please don't touch my account.", "+relink", "I've relinked it"],
        "ai proven",
    ),
    "a greeting first": (
        "",
        ["hello", "anyone there?", "I forgot my password", "I'm back in, thanks!"],
        "customer confirmed",
    ),
    "a correction": (
        "",
        ["How do I share a folder?", "Sorry, I meant how do I make a folder online-only?", "got it"],
        "customer confirmed",
    ),
    "a question after the proof": (
        "slow",
        ["Uploads are very slow", "Thanks, but where do I find my invoices?", "Perfect"],
        "customer confirmed",
    ),
    "a fault with no check": (
        "",
        ["My iPhone photos aren't backing up", "That fixed it, thanks"],
        "unverified_fix handed_off",
    ),
    "a question with no article": (
        "",
        ["How do I share a folder?", "Do you sell mugs with your logo?"],
        "low_confidence handed_off handed_off",
    ),
    "anger": ("full", ["I get error E507", "This is a joke, worst support ever."], "upset handed_off"),
}


def play(moves, broken=""):
    ticket = TicketFactory(product=Product.objects.get(), subject=moves[0][:60], body=moves[0])
    for problem in broken.split():
        cause_problem(ticket.requester.email, problem)
    work()
    for move in moves[1:]:
        if move.startswith("+"):
            with open_account(ticket.requester.email) as account:
                account.change(ACTIONS[move[1:]].sets)
        else:
            ticket.refresh_from_db()
            reply(ticket, move)
    ticket.refresh_from_db()
    return ticket


def ending(ticket):
    session = ticket.sessions.filter(agent="diagnosis").latest("id")
    ended = [problem.outcome or "open" for problem in session.problems.all()]
    return " ".join([ticket.resolved_by or ticket.handoff_reason, *ended])


pytestmark = pytest.mark.usefixtures("embedding_model", "served")


def test_each_conversation_ends_as_it_should():
    """They share one test, because the sample takes longer to load than a conversation takes to play."""
    endings = {name: ending(play(moves, broken)) for name, (broken, moves, _) in CONVERSATIONS.items()}
    assert endings == {name: expected for name, (_, _, expected) in CONVERSATIONS.items()}


def test_a_question_about_the_account_is_answered_from_a_fresh_look_up():
    ticket = play(["How much space have I left?"])
    assert said_by_ai(ticket) == ["I have looked it up in your account.\n\nFree MB: 1800"]
    assert ticket.messages.latest("id").citations[0]["quote"] == "Free MB: 1800"

    ToolCall.objects.update(finished_at=F("finished_at") - timedelta(hours=1))
    cause_problem(ticket.requester.email, "full")
    reply(ticket, "And how much storage am I using?")
    assert said_by_ai(ticket)[-1].endswith("Used MB: 5000")
    reply(ticket, "Thanks")
    assert outcomes(ticket) == ["confirmed", "confirmed"]


def test_with_no_context_the_checks_tell_the_likely_causes_apart():
    Product.objects.update(context=[])
    ticket = play(["nothing uploads"], "full")
    looked_at = list(ToolCall.objects.filter(source="model").values_list("tool_key", "verdict"))
    assert (looked_at[0], looked_at[-1]) == (("sync_status", "passed"), ("storage_status", "failed"))
    assert "Empty trash" in said_by_ai(ticket)[0]
