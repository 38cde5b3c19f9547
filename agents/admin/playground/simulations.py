"""A product's simulations file, the page that starts a run, and the run's results."""

from pathlib import Path
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import Count, Q, QuerySet, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from simple_history.admin import SimpleHistoryAdmin

from agents.admin.playground.forms import ProductForm, chosen_product, refusals_on
from agents.admin.playground.runs import RunAdmin
from agents.evaluation import report
from agents.evaluation.simulations import actions
from agents.evaluation.simulations.simulation_file import simulations_in_text
from agents.folders.documents import SIMULATIONS_FILE, read_simulations_text
from agents.models import SimulationFile, SimulationRun
from policies.models import ModelSettings
from support.admin import FixedProduct
from support.errors import Refused
from support.models import SignedInRequest


class SimulationFileForm(forms.ModelForm[SimulationFile]):
    text = forms.CharField(
        label=SIMULATIONS_FILE[0],
        required=False,
        strip=False,  # An error names its line.
        widget=forms.Textarea(attrs={"rows": 28, "class": "yaml", "spellcheck": "false", "wrap": "off"}),
        help_text="Use made-up customers, since nothing is redacted. docs/simulations.md has the format.",
    )
    documents = forms.FileField(
        label="Or upload a file",
        required=False,
        widget=forms.FileInput(attrs={"accept": ".yaml,.yml"}),
        help_text="It replaces the text above.",
    )

    class Meta:
        model = SimulationFile
        fields = ["product", "text"]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        upload = data["documents"]
        with refusals_on(self, "documents" if upload else "text"):
            data["text"] = _text_of(upload) if upload else data["text"].replace("\r\n", "\n")
            simulations_in_text(data["text"], data.get("product") or self.instance.product)
        return data


def _text_of(upload: Any) -> str:
    spooled = upload.temporary_file_path()
    try:
        return read_simulations_text(Path(spooled))
    except Refused as refusal:
        raise Refused(str(refusal).replace(spooled, upload.name)) from refusal


@admin.register(SimulationFile)
class SimulationFileAdmin(FixedProduct, SimpleHistoryAdmin):
    change_list_template = "admin/playground/simulation_files.html"
    form = SimulationFileForm
    list_display = ["__str__", "run"]
    list_select_related = ["product"]

    class Media:
        css = {"all": ["admin-playground.css"]}

    @admin.display(description="")
    def run(self, file: SimulationFile) -> str:
        url = reverse("admin:agents_simulationrun_add", query={"product": file.product_id})
        return format_html('<a href="{}">Run them</a>', url)


class RepeatForm(forms.Form):
    repeat = forms.IntegerField(
        label="Times to play each", min_value=1, max_value=actions.MOST_REPEATS, initial=1
    )


@admin.register(SimulationRun)
class SimulationRunAdmin(RunAdmin):
    change_list_template = "admin/playground/simulation_runs.html"
    list_display = ["__str__", "product", "state", "conversations_passed", "started_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[SimulationRun]:
        passed = Count("results", filter=Q(results__errors=[]))
        return super().get_queryset(request).defer("text").annotate(done=Count("results"), passed=passed)

    def conversations_passed(self, run: Any) -> str:
        return f"{run.passed:,} of {run.done:,}"

    def add_view(self, request: SignedInRequest, *args: Any, **kwargs: Any) -> HttpResponse:  # type: ignore[override]
        """Says what a run will cost, and then starts it."""
        product = chosen_product(request)
        file = SimulationFile.objects.filter(product=product).first()
        running = SimulationRun.objects.filter(product=product, ended_at=None)
        form = RepeatForm(request.POST if request.method == "POST" else None)
        if file and form.is_valid():
            with refusals_on(form):
                actions.start_run(actor=request.user, file=file, **form.cleaned_data)
        # A second press finds the run that the first has started.
        if request.method == "POST" and (run := running.first()):
            return redirect("admin:agents_simulationrun_change", run.pk)
        context = {
            "choice": ProductForm(initial={"product": product}),
            "product": product,
            "file": file,
            "form": form,
            "running": running.first(),
            "model": ModelSettings.current().model if settings.REASONER == "claude" else "",
        }
        page = self._page(request, "simulation_start", "Run simulations", context)
        page.status_code = 400 if request.method == "POST" else 200
        return page

    def change_view(  # type: ignore[override]
        self, request: SignedInRequest, object_id: str, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        run = self.get_object(request, object_id)
        if run is None:
            raise Http404
        if request.method == "POST":
            actions.stop_run(actor=request.user, run=run)
            return redirect(request.path)
        context: dict[str, Any] = {"run": run}
        if run.ended_at:
            results = list(run.results.values("name", "line", "attempt", "errors", "transcript"))
            context["figures"] = report.simulation_figures(results, repeat=run.repeat)
            context["passes"] = [result for result in results if not result["errors"]]
            context |= run.session.model_calls.aggregate(
                calls=Count("id"), tokens=Sum("budget_tokens", default=0)
            )
        return self._page(request, "simulation_run", f"{run} of {run.product}", context)
