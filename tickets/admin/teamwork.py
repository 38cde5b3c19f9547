from django import forms
from django.contrib import admin
from simple_history.admin import SimpleHistoryAdmin

from tickets.desk import saved_replies
from tickets.models import SavedReply


class SavedReplyForm(forms.ModelForm[SavedReply]):
    class Meta:
        help_texts = {"body": f"Markdown. These are filled in: {saved_replies.LISTED}."}

    def clean_body(self) -> str:
        saved_replies.refuse_unknown(self.cleaned_data["body"])
        return self.cleaned_data["body"]


@admin.register(SavedReply)
class SavedReplyAdmin(SimpleHistoryAdmin):
    form = SavedReplyForm
    list_display = ["title", "product"]
    list_filter = ["product"]
    list_select_related = ["product"]
    search_fields = ["title", "body"]
    empty_value_display = "Every product"
