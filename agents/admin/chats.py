from django.contrib import admin
from django.utils.text import Truncator

from agents.admin.display import KeyedBySession, as_text, as_typed, quoted
from agents.models import Chat, ChatStep
from support.admin import ReadOnly


class ChatStepInline(ReadOnly, admin.TabularInline[ChatStep, Chat]):
    model = ChatStep
    fields = ["action", "said", "quotes", "details", "created_at"]
    readonly_fields = ["said", "quotes", "details"]
    verbose_name_plural = "steps"

    @admin.display(description="text")
    def said(self, step: ChatStep) -> str:
        return as_typed(step.text)

    def quotes(self, step: ChatStep) -> str:
        return quoted(step.citations)

    def details(self, step: ChatStep) -> str:
        return as_text(step.data) if step.data else "-"


@admin.register(Chat)
class ChatAdmin(KeyedBySession):
    fields = [
        *["session", "customer", "product", "its_question", "waiting_for", "outcome", "ticket"],
        *["its_draft", "its_result", "updated_at"],
    ]
    inlines = [ChatStepInline]
    list_display = [
        "__str__",
        "opening",
        "session__agent",
        "customer",
        "waiting_for",
        "outcome",
        "updated_at",
    ]
    list_filter = ["session__agent", "outcome", "session__trigger", "product"]
    list_select_related = ["session", "customer"]
    ordering = ["-pk"]
    search_fields = ["question", "customer__email"]

    @admin.display(description="question")
    def opening(self, chat: Chat) -> str:
        return Truncator(chat.question).chars(80)

    @admin.display(description="question")
    def its_question(self, chat: Chat) -> str:
        return as_typed(chat.question)

    @admin.display(description="draft")
    def its_draft(self, chat: Chat) -> str:
        return as_text(chat.draft) if chat.draft else "-"

    @admin.display(description="result")
    def its_result(self, chat: Chat) -> str:
        return as_text(chat.result) if chat.result else "-"
