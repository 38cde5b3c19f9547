from django.urls import path

from agents.api import calls, chats, one_shots, pending, sessions, signals
from agents.diagnosis import approvals

urlpatterns = [
    path("tickets/<int:id>/session", sessions.LatestSession.as_view()),
    path("tickets/<int:id>/answer", pending.answer),
    path("tickets/<int:id>/link", pending.answer_offer),
    path("tool-calls", calls.ToolCalls.as_view()),
    path("tool-calls/<int:id>/approve", calls.decision_view(approvals.approve, "Let a waiting call run")),
    path("tool-calls/<int:id>/reject", calls.decision_view(approvals.reject, "Refuse a waiting call")),
    path("signals", signals.Signals.as_view()),
    path("helpdesk/ask", one_shots.Ask.as_view()),
    path("helpdesk/ask/stream", one_shots.AskStream.as_view()),
    path("helpdesk/summarize", one_shots.Summarize.as_view()),
    path("helpdesk/draft-ticket", one_shots.DraftTicket.as_view()),
    path("helpdesk/create-issue", one_shots.CreateIssue.as_view()),
    path("helpdesk/agent/start", chats.Start.as_view()),
    path("helpdesk/agent/start/stream", chats.StartStream.as_view()),
    path("helpdesk/agent/resume", chats.Resume.as_view()),
    path("helpdesk/agent/resume/stream", chats.ResumeStream.as_view()),
    path("helpdesk/agent/confirm", chats.Confirm.as_view()),
    path("helpdesk/agent/abort", chats.Abort.as_view()),
    path("helpdesk/agent/<int:session_id>", chats.OneChat.as_view()),
    path("helpdesk/agent/<int:session_id>/stream", chats.ChatStream.as_view()),
]
