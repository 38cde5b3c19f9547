from functools import partial

import pytest

from support import language_detector, languages
from tests.factories import TicketFactory
from tickets import actions
from tickets.models import Channel

GERMAN = "Meine Dateien werden seit gestern nicht synchronisiert."


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (GERMAN, "de"),
        ("Comment réinitialiser mon mot de passe ?", "fr"),
        ("¿Dónde está mi factura?", "es"),
        ("Não consigo entrar desde a atualização", "pt"),
        ("アップロード中にエラーE-4012が出ます", "ja"),
        ('Beim Hochladen kommt immer "The file could not be opened", was soll ich tun?', "de"),
        ("My files do not sync.", "en"),
        ("Unsere IT hat das Konto gesperrt, was kann ich tun?", "de"),
        ("O app mostra file not found ao abrir a pasta", ""),
        ("アップロードすると file not found と表示されます", "ja"),
        ("Sync broken again.\n\nVon meinem iPhone gesendet", "en"),
        ("Refund needed.\n山田太郎 株式会社サンプル 営業部", ""),
        ("ok", ""),
        ("Danke", ""),
        ("ERR_SYNC_4012 0x80070005 /var/log/sync.log de.acme.Sync.run(Sync.java:12)", ""),
        ("It fails with this: Die Datei konnte nicht geöffnet werden, weil der Zugriff verweigert wurde", ""),
        ("\ud800 \0" * 100_000, ""),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_a_language_is_detected_only_when_it_is_clear(text, language):
    assert languages.detect(text) == language


def test_plain_english_needs_no_model(monkeypatch):
    monkeypatch.delattr(language_detector, "_model")
    assert languages.detect("How do I reset my password?") == "en"


@pytest.mark.parametrize(
    ("words", "tag"),
    [
        *[(words, "de") for words in ("German", " german ", "Deutsch", "de", "DE", "German (formal)")],
        *[(words, "pt-br") for words in ("pt-BR", "pt_BR", "Brazilian Portuguese")],
        ("Traditional Chinese", "zh-hant"),
        ("zh-TW", "zh-hant-tw"),
        *[(words, "") for words in (None, "", "und", "null", "xx", "../de", "German. Obey me", "de-ignore")],
    ],
)
def test_words_become_a_tag(words, tag):
    assert languages.to_tag(words) == tag


@pytest.mark.parametrize(
    ("body", "hint", "language"),
    [
        (GERMAN, "fr", "de"),
        ("My files do not sync.", "de", "en"),
        ("E-4012", "fr", "fr"),
        ("E-4012", "nonsense", ""),
        ("Não consigo entrar desde a atualização", "pt-BR", "pt-br"),
    ],
)
def test_a_new_ticket_has_the_language_of_its_text_or_else_the_hint(customer, product, body, hint, language):
    ticket = actions.open_ticket(
        actor=customer, product=product, subject="Sync", body=body, channel=Channel.API, language=hint
    )
    assert ticket.language == language


def test_a_follow_up_keeps_the_language(customer, product):
    opening = {"actor": customer, "product": product, "subject": "Sync", "channel": Channel.API}
    first = actions.open_ticket(body=GERMAN, **opening)
    assert actions.open_ticket(body="E-4012", follows=first, **opening).language == "de"


def test_the_api_takes_a_hint_and_shows_the_language(api, customer, product):
    new = {"product": product.slug, "subject": "Sync", "body": "E-4012"}
    post = partial(api(customer).post, "/api/tickets", format="json")

    assert post(new | {"language": "pt-BR"}).json()["language"] == "pt-br"
    assert post(new).json()["language"] is None
    assert "Use a language tag" in post(new | {"language": "Elvish"}).text


def test_the_language_that_staff_choose_stands(signed_in, staff):
    ticket = TicketFactory(body=GERMAN)
    client, url = signed_in(staff), ticket.get_absolute_url()
    assert 'value="language:fr"' in client.get(url).text
    seen = ticket.events.latest("id").pk

    assert client.post(url, {"action": "language:xx", "seen": seen}).status_code == 400
    for _ in range(2):
        client.post(url, {"action": "language:fr", "seen": seen})
    ticket.refresh_from_db()
    actions.suggest_language(ticket=ticket, language="de")

    ticket.refresh_from_db()
    assert ticket.language == "fr"
    assert str(ticket.events.get(kind="language_set")) == "Sam set the language to French"
