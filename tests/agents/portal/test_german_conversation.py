"""A whole German conversation holds no English of ours, on any page or in any mail."""

import re

import pytest
from bs4 import BeautifulSoup
from django.conf import settings
from django.utils.translation import gettext

from agents import audit
from support.languages import speaking
from tests.agents.driving import proposal, resolved_by, work
from tests.agents.fixing import RELINK_STEP, steps_of
from tests.factories import ArticleFactory
from tests.pages import Page
from tests.tickets.mail.letters import letter, parsed
from tests.translations import PLACEHOLDER, TAG, read_catalogue
from tickets.mail import inbox, outbox
from tickets.models import Ticket

WRITTEN = "Meine Dateien werden seit heute nicht mehr synchronisiert."
STEPS = [
    {"id": "icon", "ask": "Which colour is the icon?", "answers": {"grey": "resume", "blue": "end"}},
    {"id": "resume", "say": "Resume it in the tray menu."},
    {"id": "laptop", "ask": "Is this your main device?", "answers": {"yes": "relink", "no": "end"}},
    RELINK_STEP,
]
ADMINS_WORDS = {
    "Which colour is the icon?": "Welche Farbe hat das Symbol?",
    "grey": "grau",
    "blue": "blau",
    "Resume it in the tray menu.": "Setzen Sie es im Menü fort.",
    "Is this your main device?": "Ist das Ihr Hauptgerät?",
    "yes": "ja",
    "no": "nein",
    "Whether files are syncing.": "Ob Dateien synchronisiert werden.",
    "Signs one device out and in again.": "Meldet ein Gerät ab und wieder an.",
    "Files have stopped syncing": "Dateien werden nicht synchronisiert",
}
# These find a sentence that was never marked for translation. None of them is German too.
ENGLISH_WORDS = "the you your we our this that is are has have and or of to for with it not by on ago"


def ours(text):
    with speaking("de"):
        return gettext(text)


def english_in(text):
    """Finds common English words, the admin's own texts, and whatever the German catalogue translates."""
    catalogue = read_catalogue(settings.BASE_DIR / "support" / "locale", "de")
    english = [*ENGLISH_WORDS.split(), *ADMINS_WORDS]
    german = " ".join(str(message.string) for message in catalogue if message.id)
    for message in filter(lambda message: message.id, catalogue):
        for source in message.id if message.pluralizable else [message.id]:
            pieces = (piece.strip(" .,:") for piece in re.split(f"{PLACEHOLDER}|{TAG}", source))
            english += [piece for piece in pieces if len(piece) > 2 and piece not in german]
    text = " ".join(re.sub(r"\S*[/@]\S*", " ", text).split())
    return sorted({each for each in english if re.search(rf"(?<!\w){re.escape(each)}(?!\w)", text)})


def readable(soup):
    """Includes what a screen reader or a tooltip says."""
    names = ("aria-label", "title", "alt", "placeholder")
    return " ".join([soup.get_text(" "), *(tag.get(name, "") for tag in soup.find_all() for name in names)])


class GermanCustomer:
    """Keeps everything that they are shown. Their browser asks for English."""

    def __init__(self, browser, mailoutbox):
        self.browser, self.mailoutbox, self.shown = browser, mailoutbox, []
        browser.defaults["HTTP_ACCEPT_LANGUAGE"] = "en"

    @property
    def ticket(self):
        return Ticket.objects.latest("id")

    def looks(self):
        page = Page.open(self.browser, f"/tickets/{self.ticket.pk}/")
        assert page.soup.html["lang"] == "de"
        self.shown.append(readable(page.soup))
        return page

    def waits(self):
        self.looks()
        work()
        outbox.send_due()
        return self.looks()

    def presses(self, label):
        self.shown.append(readable(self.looks().press(label).soup))
        return self.waits()

    def has_read(self):
        assert self.mailoutbox
        mails = [f"{mail.subject} {mail.body}" for mail in self.mailoutbox]
        parts = [part.content for mail in self.mailoutbox for part in mail.alternatives]
        return " ".join(
            [*self.shown, *mails, *(readable(BeautifulSoup(each, "html.parser")) for each in parts)]
        )


@pytest.fixture
def anna(claude, sync, product, customer, signed_in, mailoutbox):
    ArticleFactory(product=product, key="sync_paused")
    sync.add_check()
    sync.add_relink("medium")
    sync.add_runbook(STEPS)
    claude.translations = ADMINS_WORDS
    claude.in_english = {WRITTEN: "My files have stopped syncing."}
    return GermanCustomer(signed_in(customer), mailoutbox)


def in_german(**changes):
    return proposal(customer_language="de", question="Hat es geholfen?", reply="", **changes)


def test_from_buttons_and_consent_to_proof(claude, anna, product):
    claude.script(in_german(), in_german(reading="not_helped"))
    form = Page.open(anna.browser, "/tickets/new/")
    form.press("Open ticket", product=product.pk, subject="Nichts geht", body=WRITTEN)
    anna.waits()

    anna.presses("Grau").press(ours("Send"), body="Das hat leider nichts gebracht.")
    anna.waits()
    assert "Meldet ein Gerät ab" in anna.presses("Ja").soup.select_one(".decision").text
    proof = anna.presses(ours("Allow")).soup.select_one(".proof")

    assert resolved_by(anna.ticket) == "ai"
    assert "Ob Dateien synchronisiert werden." in proof.text
    assert english_in(anna.has_read()) == []
    assert audit.violations() == []


def test_by_mail_to_a_hand_off(claude, anna, product, customer, mailoutbox):
    claude.script(in_german(), in_german(reading="answer", step_answer="blau"))
    inbox.receive(product=product, raw=letter(WRITTEN, From=customer.email, Subject="Nichts geht"))
    anna.waits()
    assert "- grau\n- blau" in mailoutbox[-1].body

    our_mail = parsed(mailoutbox[-1].message().as_bytes())["Message-ID"]
    inbox.receive(product=product, raw=letter("Es ist blau.", From=customer.email, In_Reply_To=our_mail))
    anna.waits()

    assert steps_of(anna.ticket) == [("icon", "blue")]
    assert anna.ticket.handoff_reason == "runbook_exhausted"
    assert english_in(anna.has_read()) == []
