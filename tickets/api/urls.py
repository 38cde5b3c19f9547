from functools import partial

from django.urls import path

from tickets import actions
from tickets.api import attachments, customer_tokens, issues, views
from tickets.api.serializers import AssigneeSerializer, KnownIssueSerializer, PrioritySerializer
from tickets.api.views import action_view
from tickets.models import Channel

_mark_solved = partial(actions.mark_solved, channel=Channel.API)

ACTIONS = {
    "request-person": action_view(actions.request_person, "Ask for a person", staff_only=False),
    "solved": action_view(_mark_solved, "Say that your problem is solved", staff_only=False),
    "end": action_view(actions.end_as_customer, "Resolve your ticket, with no check", staff_only=False),
    "take": action_view(actions.take, "Take a ticket that no colleague has"),
    "assign": action_view(actions.assign, "Assign a ticket", takes=AssigneeSerializer),
    "priority": action_view(actions.set_priority, "Set the priority", takes=PrioritySerializer),
    "resolve": action_view(actions.resolve, "Resolve a ticket"),
    "close": action_view(actions.close, "Close a ticket"),
    "hand-back": action_view(actions.hand_back, "Hand a ticket to the AI"),
    "dismiss-thanks": action_view(actions.dismiss_thanks, "Dismiss a reopening reply as mere thanks"),
    "spam": action_view(actions.mark_spam, "Close a ticket as spam"),
    "not-spam": action_view(actions.mark_not_spam, "Take a ticket out of spam, and give it to staff"),
    "publish": action_view(actions.publish, "Publish a ticket as a known issue", takes=KnownIssueSerializer),
    "unpublish": action_view(actions.unpublish, "Withdraw a known issue"),
}

urlpatterns = [
    path("tickets", views.Tickets.as_view()),
    path("tickets/<int:id>", views.OneTicket.as_view()),
    path("tickets/<int:id>/messages", views.Messages.as_view()),
    path("attachments/<int:id>", attachments.Download.as_view()),
    path("followed-issues", issues.FollowedIssues.as_view()),
    path("followed-issues/<int:id>", issues.FollowedIssue.as_view()),
    path("customer-tokens", customer_tokens.CustomerTokens.as_view()),
    *(path(f"tickets/<int:id>/{name}", view) for name, view in ACTIONS.items()),
]
