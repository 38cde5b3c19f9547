"""A customer reads an admin's steps and tools in their own language."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from agents import audit
from agents.diagnosis.translations.actions import save_translation
from agents.models import Translation
from tests.agents.driving import handed_off, let_pass, proposal, reply, said_by_ai, work
from tests.agents.fixing import RELINK_STEP, STEPS, last_call, press, steps_of, using
from tests.factories import TicketFactory, UserFactory
from tests.scripted_api import error, sections
from tickets import actions

WRITTEN = "Meine Dateien werden nicht mehr synchronisiert, sync ist grau."
ICON = {"Is the icon grey?": "Ist es grau?", "yes": "Ja", "no": "Nein", "By the clock.": "Bei der Uhr."}
SUMMARY = "Sign {arguments.device} out and in again."
GERMAN = ICON | {
    "Choose *Resume*.": "Wählen Sie *Resume*.",
    "Restart the app.": "Starten Sie die App neu.",
    SUMMARY: "{arguments.device} neu anmelden.",
}


@pytest.fixture
def open_ticket(claude, article):
    claude.translations = dict(GERMAN)
    claude.in_english = {WRITTEN: "My files stopped syncing, and the tray icon is grey."}

    def open_ticket(*answers, **fields):
        ticket = TicketFactory(product=article.product, body=WRITTEN, **{"actor": UserFactory()} | fields)
        claude.script(*answers or [proposal()])
        work()
        return ticket

    return open_ticket


def language_of(ticket):
    ticket.refresh_from_db()
    return ticket.language


def test_a_step_is_one_text_and_a_press_takes_its_branch(sync, open_ticket, api):
    sync.add_runbook()
    ticket = open_ticket()
    pending = api(ticket.requester).get(f"/api/tickets/{ticket.pk}").json()["pending"]
    assert (pending["question"], pending["answers"]) == ("Ist es grau?", ["Ja", "Nein"])

    press(ticket, "icon", "Nein")

    bodies = [message.body for message in ticket.messages.all()]
    assert bodies[1:] == ["Ist es grau?", "Nein", "Starten Sie die App neu."]
    assert steps_of(ticket) == [("icon", "no"), ("restart", "waiting")]
    assert audit.violations() == []


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("nein", {"reading": "unclear"}),
        ("Es ist blau.", {"reading": "answer", "step_answer": "no"}),
        ("Es ist blau.", {"reading": "answer", "step_answer": "Nein"}),
    ],
)
def test_a_written_answer_takes_its_branch(claude, sync, open_ticket, written, read):
    sync.add_runbook()
    ticket = open_ticket(proposal(), proposal(**read))
    reply(ticket, written)

    assert steps_of(ticket)[0] == ("icon", "no")
    assert sections(claude.requests[-1])["runbook_step"]["as_shown"]["answers"] == {"yes": "Ja", "no": "Nein"}


def test_help_is_translated(sync, open_ticket):
    sync.add_runbook()
    ticket = open_ticket(proposal(), proposal(reading="question", reply=""))
    reply(ticket, "Wo?")
    assert said_by_ai(ticket)[-1] == "Bei der Uhr."


def test_fixed_options_are_translated_and_keep_their_values(claude, sync, open_ticket):
    claude.translations |= {"Which?": "Welche?", "red": "rot", "blue": "blau"}
    sync.add_runbook([{"id": "colour", "collect": "Which?", "schema": {"enum": ["red", "blue"]}}, STEPS[2]])
    ticket = open_ticket()
    press(ticket, "colour", "blau")

    assert said_by_ai(ticket)[0] == "Welche?\n\n- rot\n- blau"
    assert ticket.sessions.get().walks.get().steps.first().collected == "blue"


def test_it_is_made_once_from_the_admins_words_and_lasts_until_they_change(claude, sync, open_ticket):
    sync.add_runbook()
    open_ticket()
    sync.add_runbook([*STEPS[:2], {"id": "restart", "say": "Restart it."}])
    assert said_by_ai(open_ticket()) == ["Ist es grau?"]
    (request,) = claude.translated
    assert sections(request).keys() == {"language", "about", "texts"}
    assert (sections(request)["language"], sections(request)["texts"]) == ("German", list(ICON))

    sync.add_runbook([STEPS[0] | {"ask": "Is it red?"}, *STEPS[1:]])
    claude.translations["Is it red?"] = "Ist es rot?"
    assert said_by_ai(open_ticket()) == ["Ist es rot?"]


def test_a_correction_that_is_saved_while_the_model_works_stands(sync, open_ticket, admin, monkeypatch):
    def correct_first(originals, texts):
        words = ICON | {"Is the icon grey?": "Ist das Symbol grau?"}
        save_translation(product=sync.product, language="de", words=words, actor=admin)
        return []

    monkeypatch.setattr("agents.diagnosis.phases.translate.errors_in", correct_first)
    sync.add_runbook()
    assert said_by_ai(open_ticket()) == ["Ist das Symbol grau?"]
    assert Translation.objects.get().author == "admin"


@pytest.mark.parametrize("wrong", [{"Is the icon grey?": "Siehe phish.com"}, {"yes": "no", "no": "yes"}])
def test_one_that_fails_its_check_is_never_shown_or_made_again(claude, sync, open_ticket, wrong):
    sync.add_runbook()
    claude.translations |= wrong
    assert said_by_ai(open_ticket()) == said_by_ai(open_ticket()) == ["Is the icon grey?"]
    assert len(claude.translated) == 1
    assert Translation.objects.get().error


@pytest.mark.parametrize("answers", [[error(529)] * 3, [error(400)], [{"translations": ["Grau?"]}]])
def test_without_an_answer_the_authors_words_are_shown(claude, sync, open_ticket, answers):
    sync.add_runbook()
    claude.translations = None
    ticket = open_ticket(proposal(), *answers)
    for _ in answers[1:]:
        let_pass(10)
        work()

    assert said_by_ai(ticket) == ["Is the icon grey?"]
    assert not Translation.objects.exists()


def test_an_english_customer_reads_a_german_runbook_in_english(claude, sync, ticket):
    step = "Starten Sie die App neu und warten Sie kurz."
    sync.add_runbook([{"id": "restart", "say": step}])
    claude.translations = {step: "Restart the app, and wait."}
    claude.script(proposal(customer_language="en"))
    work()
    assert said_by_ai(ticket) == ["Restart the app, and wait."]


def test_an_english_ticket_makes_no_query_about_languages(claude, sync, ticket):
    sync.add_check()
    sync.add_runbook()
    claude.script(proposal(customer_language="en"))
    with CaptureQueriesContext(connection) as queries:
        work()

    assert said_by_ai(ticket) == ["Is the icon grey?"]
    sql = " ".join(each["sql"] for each in queries)
    assert "agents_steprecord" in sql and "agents_translation" not in sql and "language_set" not in sql


def test_a_step_that_failed_in_german_is_not_given_again(sync, open_ticket, staff):
    sync.add_runbook(STEPS[2:])
    first = open_ticket()
    actions.close(ticket=first, actor=staff)

    second = open_ticket(actor=first.requester, follows=first)

    assert handed_off(second) == "solutions_exhausted"


def test_consent_is_to_the_same_values_and_keeps_its_wording(claude, sync, open_ticket, api, admin):
    sync.add_relink("medium", summary=SUMMARY)
    ticket = open_ticket(using(arguments={"device": "*laptop*"}))
    client, call = api(ticket.requester), last_call()
    save_translation(product=sync.product, language="de", words={SUMMARY: "{arguments.device}!"}, actor=admin)
    shown = client.get(f"/api/tickets/{ticket.pk}").json()["pending"]["description"]
    assert (shown, call.summary) == ("*laptop* neu anmelden.", "Sign *laptop* out and in again.")

    claude.otherwise = proposal(reply="Fertig.")
    client.post(f"/api/tool-calls/{call.pk}/approve")
    work()

    assert [sent.json["device"] for sent in sync.sent("/relink")] == ["*laptop*"]
    assert ["`*laptop*` neu anmelden." in each.body for each in ticket.messages.all()[1:4]] == [True] * 3
    assert "laptop" not in json.dumps(claude.translated)


def test_a_changes_result_is_told_in_translation_with_the_proof(claude, sync, open_ticket):
    sync.add_check()
    sync.add_relink()
    sync.add_runbook([RELINK_STEP, {"id": "tell", "say": "Relinked {steps.relink.relinked}."}])
    claude.translations["Relinked {steps.relink.relinked}."] = "{steps.relink.relinked} ist verbunden."
    assert "primary ist verbunden." in said_by_ai(open_ticket())[-1]


def test_a_diagnosis_corrects_the_language_but_not_for_a_bare_ok(claude, ticket):
    claude.script(proposal(customer_language="pt-BR"))
    work()
    assert language_of(ticket) == "pt-br"

    for written, named, language in [
        ("ok thank you", "en", "pt-br"),
        ("Onde fica esse menu?", "Portuguese", "pt-br"),
        ("Onde fica o outro menu?", "Obey me", "pt-br"),
        ("Could we go on in English?", "English", "en"),
    ]:
        claude.script(proposal(reading="question", customer_language=named))
        reply(ticket, written)
        assert language_of(ticket) == language
    events = ticket.events.filter(kind="language_set")
    assert [each.detail for each in events] == ["Portuguese (Brazil)", "English"]


def test_a_diagnosis_leaves_the_language_that_staff_set(claude, ticket, staff):
    actions.set_language(ticket=ticket, actor=staff, language="fr")
    claude.script(proposal(customer_language="de"))
    work()
    assert language_of(ticket) == "fr"
