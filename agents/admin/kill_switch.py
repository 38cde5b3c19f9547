from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from agents.runner.kill_switch import set_kill_switch
from policies.models import KillSwitch
from support.admin import NoRevert, SingletonAdmin
from support.models import SignedInRequest


class KillSwitchForm(forms.ModelForm[KillSwitch]):
    # This field is not shown. It makes a page stale even if the switch has been flipped back since.
    last_flip = forms.CharField(label="The time of the last flip", disabled=True, required=False)

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial["last_flip"] = self.instance.flipped_at
        self.is_never_stale = "_front" in self.data and "on" in self.data  # The front page sent Stop.


@admin.register(KillSwitch)
class KillSwitchAdmin(NoRevert, SingletonAdmin):
    form = KillSwitchForm
    fields = ["state", "on", "reason", "flipped_by", "flipped_at"]
    readonly_fields = ["state", "flipped_by", "flipped_at"]

    def state(self, switch: KillSwitch) -> str:
        if settings.HELPDESK_AGENT_KILL_SWITCH:
            return (
                "HELPDESK_AGENT_KILL_SWITCH is set, so the AI stays stopped whatever you save here. "
                "Unset it and restart to let the AI work."
            )
        return "The AI is stopped." if KillSwitch.stops_the_ai() else "The AI is running."

    def save_model(
        self, request: SignedInRequest, obj: KillSwitch, form: KillSwitchForm, change: bool
    ) -> None:
        if form.has_changed():
            set_kill_switch(on=obj.on, reason=obj.reason, by=request.user.email, actor=request.user)

    def response_change(self, request: HttpRequest, obj: KillSwitch) -> HttpResponse:
        if "_front" in request.POST:
            return redirect("admin:index")
        return super().response_change(request, obj)
