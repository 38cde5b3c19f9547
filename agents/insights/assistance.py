"""The AI's help that resolves no ticket: its drafts for staff, and Ask."""

from django.db.models import Case, Count, Value, When

from agents.insights.figures import Part, divide
from agents.insights.scope import Scope
from agents.models import Chat, Session, Suggestion
from agents.models.domains import DRAFTER, KB_ANSWER

DRAFT_OUTCOMES = ("sent", "edited", "discarded", "unused", "pending")
DRAFTS = [(each, Suggestion.Outcome(each).label) for each in DRAFT_OUTCOMES] + [("none", "No draft written")]
QUESTIONS = [
    ("answered", "Answered from the articles"),
    ("ticket", "Answered, then a ticket was opened"),
    ("unanswered", "No confident answer"),
    ("working", "Being answered"),
]
CHATS = [
    (Chat.Outcome.RESOLVED_BY_AGENT, "The customer accepted an answer"),
    (Chat.Outcome.LINKED, "Linked to a ticket or known issue"),
    (Chat.Outcome.FILED, "Filed as a ticket"),
    (Chat.Outcome.ABORTED, "Left, expired or stopped"),
    ("", "Under way"),
]


def drafts(scope: Scope) -> list[Part]:
    sessions = Session.objects.filter(scope.tickets("ticket"), agent=DRAFTER)
    groups = sessions.values_list("suggestion__outcome").annotate(Count("pk"))
    return divide({outcome or "none": count for outcome, count in groups}, DRAFTS)


def questions(scope: Scope) -> list[Part]:
    how = Case(
        When(outcome="", then=Value("working")),
        When(result__metadata__kb_resolved=True, ticket=None, then=Value("answered")),
        When(result__metadata__kb_resolved=True, then=Value("ticket")),
        default=Value("unanswered"),
    )
    asked = scope.chats().filter(session__agent=KB_ANSWER).annotate(how=how)
    return divide(dict(asked.values_list("how").annotate(Count("pk"))), QUESTIONS)


def chats(scope: Scope) -> list[Part]:
    conversations = scope.chats().filter(is_conversation=True)
    return divide(dict(conversations.values_list("outcome").annotate(Count("pk"))), CHATS)
