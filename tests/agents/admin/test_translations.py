import re
from html import unescape

import pytest

from agents.diagnosis.translations.checks import errors_in
from agents.models import Translation
from agents.models.translations import digest_of
from tests.admin_pages import Page
from tests.agents.fixing import STEPS

ADD = "/admin/agents/translation/add/"
ORIGINALS = ["Is the icon grey?", "yes", "no", "By the clock."]
GERMAN = ["Ist das Symbol grau?", "Ja", "Nein", "Bei der Uhr."]
TYPED = {"language": "German"} | {f"text_{place}": text for place, text in enumerate(GERMAN)}


@pytest.fixture
def form(signed_in, admin, sync):
    """The form for the first step, reached from its version's page."""
    client, runbook = signed_in(admin), sync.add_runbook()
    version = client.get(f"/admin/runbooks/runbook/{runbook.pk}/versions/1/").text
    listed = client.get(re.search(rf'href="({ADD}[^"]+)"', version)[1]).text
    return Page(client, ADD + unescape(re.search(r'href="(\?[^"]*passage=[^"]+)"', listed)[1]))


def by_the_model(product, **fields):
    return product.translations.create(
        language="de", digest=digest_of(ORIGINALS), originals=ORIGINALS, author="model", **fields
    )


def test_an_admin_adds_a_translation_and_a_second_press_changes_nothing(form, admin):
    assert form.post(**TYPED).was_saved
    assert form.post(**TYPED).was_saved

    row = Translation.objects.get()
    assert (row.language, row.author, row.words["no"]) == ("de", "admin", "Nein")
    assert row.history.get().history_user == admin
    assert "already" in form.post(**TYPED | {"text_1": "Doch"}).text


@pytest.mark.parametrize(
    ("typed", "error"),
    [
        ({"language": "Elvish"}, "is no language"),
        ({"text_2": "ja"}, "already stands for “yes”"),
        ({"text_0": "Siehe evil.example/grau"}, "is not in the original"),
        ({"text_3": ""}, "required"),
    ],
)
def test_a_wrong_translation_is_refused_and_kept_in_the_form(form, typed, error):
    refused = form.post(**TYPED | typed)

    assert error in refused.text
    assert refused.fields["text_1"] == ["Ja"]
    assert not Translation.objects.exists()


def test_an_admin_corrects_one_that_failed_its_check(form, product):
    row = by_the_model(product, texts=["Ist es grau?", "Ja", "Ja", "Bei der Uhr."], error="Two are the same.")
    page = Page(form.client, f"/admin/agents/translation/{row.pk}/change/")
    assert "Two are the same." in page.text

    assert page.post(text_2="Nein").was_saved

    row.refresh_from_db()
    assert (row.author, row.error, row.words["no"]) == ("admin", "", "Nein")


def test_an_added_translation_replaces_the_one_that_the_model_made_meanwhile(form, product):
    by_the_model(product, texts=["Grau?", "Ja", "Nein", "Uhr."])
    assert form.post(**TYPED).was_saved
    assert Translation.objects.get().texts == GERMAN


def test_what_was_typed_is_shown_if_the_original_has_gone(form, sync):
    sync.add_runbook([STEPS[1]])
    page = form.client.post(f"{ADD}?of={sync.product.pk}&passage={digest_of(ORIGINALS)}", TYPED).text

    assert "nothing was saved" in page and GERMAN[0] in page
    assert not Translation.objects.exists()


@pytest.mark.parametrize(
    ("original", "text", "error"),
    [
        ("Wait 10 minutes, then try two more times.", "Warten Sie 10 Minuten, dann noch zweimal.", ""),
        ("Wait 10 minutes, and free 1.5 GB.", "10分待ってから、1.5 GBを空けてください。", ""),
        ("It costs $1,200.50 for 30 days.", "Es kostet 1.200,50 $ für 30 Tage.", ""),
        ("Hold it for 5 seconds.", "Maintenez-le pendant 5 secondes.", ""),
        ("Free holds 5 GB, and Team 2 TB each.", "Free offre 5 Go, et Team 2 To par membre.", ""),
        ("It holds 5 GB.", "Il offre 5 To.", "not in the original"),
        ("It holds 2 TB for each member.", "メンバー1人につき2 TBです。", ""),
        ("Wait a minute.", "Warten Sie eine Minute.", ""),
        ("Wait an hour.", "Attendez une heure.", ""),
        ("Wait one day.", "Espere un día.", ""),
        ("Wait one day.", "Espere una hora.", "is missing"),
        ("Signs one device out.", "1台のデバイスをサインアウトします。", ""),
        ("Open https://a.example/x.", "Öffnen Sie https://a.example/x.", ""),
        ("Refund {money(arguments.sum, 'usd')}.", "{money(arguments.sum, 'usd')} erstatten.", ""),
        ("Refund {arguments.sum}.", "{customer.email} erstatten.", "braces"),
        ("Refund {arguments.sum}.", "Erstatten.", "braces"),
        ("It costs $20.", "Es kostet 25 $.", "not in the original"),
        ("Renews the plan for $20.", "Verlängert den Tarif.", "is missing"),
        ("Open https://a.example/x.", "Öffnen Sie die Seite.", "is missing"),
        ("yes", "Ja\n\n# Wirklich", "one line"),
        ("yes", "Ja " * 100, "the limit"),
    ],
)
def test_a_translation_keeps_the_braces_links_and_figures(original, text, error):
    errors = [found for _, found in errors_in([original], [text])]
    assert error in errors[0] if error else errors == []
