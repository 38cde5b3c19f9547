"""An admin's run, which a real child process plays."""

import pytest
from django.apps import apps
from django.core import mail
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import reverse

from agents.evaluation.simulations import child
from agents.insights import counters
from agents.models import ModelCall, SimulationFile, SimulationResult, SimulationRun
from agents.runner import run_turn
from agents.runner.kill_switch import set_kill_switch
from policies.models import Budget, ConfidencePolicy, ModelSettings
from support.celery import stopping
from tests import scripted_api
from tests.agents.driving import proposal
from tests.agents.evaluation.simulations.conftest import PAUSED, SLOW, UNLINKED, file_with

START = reverse("admin:agents_simulationrun_add")


@pytest.fixture
def pages(signed_in, admin, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return signed_in(admin)


@pytest.fixture
def start(pages, sample):
    def start(*simulations, repeat=1):
        SimulationFile.objects.update(text=file_with(*simulations))
        assert pages.post(f"{START}?product={sample.pk}", {"repeat": repeat}).status_code == 302
        return SimulationRun.objects.latest("id")

    return start


@pytest.fixture
def each_message(monkeypatch):
    """Calls a function whenever the worker has heard from the child, and before it acts on that."""

    def watch(notice):
        def listen(self, seconds):
            message = original(self, seconds)
            notice(message)
            return message

        original = child.Child.listen
        monkeypatch.setattr(child.Child, "listen", listen)

    return watch


def finish(run):
    run_turn(run.session_id)
    run.refresh_from_db()
    return run


def page_of(pages, run):
    return pages.get(reverse("admin:agents_simulationrun_change", args=[run.pk])).text


def rows():
    return {model.__name__: model._base_manager.count() for model in apps.get_models()}


def talk(request):
    return {"move": "write", "text": "And then?"} if "you" in scripted_api.sections(request) else proposal()


def test_a_run_plays_the_live_settings_and_leaves_only_its_results(
    transactional_db, pages, start, sample, service, each_message
):
    sample.connections.update(base_url=f"http://{service.host}/real")
    ConfidencePolicy.objects.update_or_create(
        product=None, defaults={"person_problem_types": ["device_unlinked"]}
    )
    run = start(SLOW | {"name": "<b>Slow</b>"}, UNLINKED, repeat=2)
    assert "0 of 4 conversations done" in page_of(pages, run)
    before, figures, in_transaction = rows(), list(counters.read()), []
    each_message(lambda message: in_transaction.append(connection.in_atomic_block))

    assert finish(run).stopped_because == ""
    assert {name: count - before[name] for name, count in rows().items() if count != before[name]} == {
        "SimulationResult": 4
    }
    assert (list(counters.read()), mail.outbox, service.requests) == (figures, [], [])
    assert in_transaction and not any(in_transaction)
    page = page_of(pages, run)
    assert (
        "2 of 4 conversations ended as expected" in page and "1 of 2 simulations passed all 2 times" in page
    )
    assert "The ticket is with_staff (policy), not resolved_by_ai." in page
    assert "Uploads are very slow." in page and "&lt;b&gt;Slow" in page
    assert "2 of 4" in pages.get(reverse("admin:agents_simulationrun_changelist")).text


def test_a_run_goes_on_after_a_restart(start, each_message, monkeypatch):
    run = start(SLOW, UNLINKED)
    each_message(lambda message: message.get("played", {}).get("name") == "Number 1" and stopping.set())
    try:
        assert (finish(run).ended_at, run.results.count()) == (None, 1)
    finally:
        stopping.clear()
    assert finish(run).ended_at
    assert list(run.results.values_list("name", "errors")) == [("Number 1", []), ("Number 2", [])]


def test_no_model_call_starts_once_the_kill_switch_is_on(transactional_db, start, claude):
    def flip_during_the_second_call(request):
        set_kill_switch(on=True, reason="", by="a test")
        connection.close()
        return talk(request)

    ModelSettings(model="claude-haiku-5-5").save()
    claude.script(talk, flip_during_the_second_call)
    assert finish(start(PAUSED)).stopped_because == "Kill switch."
    assert [request["model"] for request in claude.requests] == ["claude-haiku-5-5"] * 2


def test_a_run_counts_toward_the_daily_cap_and_leaves_a_fifth_of_it(start, claude):
    Budget(daily_tokens=3500).save()
    claude.otherwise = talk
    assert "The rest is kept for customers." in finish(start(PAUSED)).stopped_because
    assert (len(claude.requests), ModelCall.tokens_today()) == (3, 3000)


def test_a_refused_key_ends_the_run(start, claude, settings):
    settings.ANTHROPIC_API_KEY = "wrong"
    assert "401" in finish(start(PAUSED, SLOW)).stopped_because
    assert len(claude.requests) == 1


def test_a_child_that_dies_ends_the_run(start, monkeypatch):
    monkeypatch.setattr(child, "_PROGRAM", "raise SystemExit(1)")
    assert "ended early" in finish(start(SLOW)).stopped_because


def test_a_second_press_finds_the_run_and_stop_ends_it(pages, start):
    run = start(SLOW)
    assert start(SLOW) == run
    for _ in range(2):
        pages.post(reverse("admin:agents_simulationrun_change", args=[run.pk]))
    assert finish(run).stopped_because == "An admin stopped it."
    assert not SimulationResult.objects.exists() and not run.session.is_active


@pytest.mark.parametrize("trouble", ["kill switch", "Did you mean", "less than or equal to 10"])
def test_a_run_that_cannot_start_says_why(pages, sample, trouble):
    set_kill_switch(on=trouble == "kill switch", reason="", by="a test")
    if trouble == "Did you mean":
        sample.tools.filter(key="relink_laptop").update(key="relink_laptops")
    answer = pages.post(f"{START}?product={sample.pk}", {"repeat": 11 if "10" in trouble else 1})
    assert answer.status_code == 400 and trouble in answer.text
    assert not SimulationRun.objects.exists()


def test_an_admin_edits_or_uploads_the_file_and_a_bad_one_is_not_saved(pages, sample):
    url = reverse("admin:agents_simulationfile_change", args=[sample.simulation_file.pk])
    text = file_with(SLOW)
    assert pages.post(url, {"text": text.replace("\n", "\r\n")}).status_code == 302
    assert SimulationFile.objects.get().text == text

    refused = pages.post(url, {"text": "\n\nsimulations:\n  - name: Typed with care"})
    assert "simulations.yaml, line 4: A simulation needs a goal" in refused.text
    assert "Typed with care" in refused.text and SimulationFile.objects.get().text == text

    upload = SimpleUploadedFile("ours.yaml", file_with(UNLINKED).encode("utf-16"))
    assert pages.post(url, {"text": text, "documents": upload}).status_code == 302
    assert SimulationFile.objects.get().text == file_with(UNLINKED)
