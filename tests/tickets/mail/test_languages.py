"""Mail goes out in the ticket's language, and our words are known in each language when they come back."""

import re

import pytest
from django.conf import settings
from django.utils.translation import gettext

from support.languages import speaking
from tests.factories import TicketFactory
from tests.tickets.mail.letters import letter, text_of
from tests.tickets.mail.test_quoting import ADVICE, GMAIL, OUTLOOK, html_of, marked, wrapped
from tickets import actions
from tickets.mail.our_words import find_footers
from tickets.models import Mailbox, Ticket

pytestmark = pytest.mark.usefixtures("ai_off")

in_each_language = pytest.mark.parametrize("language", [tag for tag, _ in settings.LANGUAGES])

SAID = "Es ist noch grau."


@pytest.fixture
def mail_in(product, ticket, sent):
    """mail_in(language) is the AI's answer, as it goes out on a ticket in that language."""
    Mailbox.objects.create(product=product, address="help@sync.example")

    def mail_in(language):
        Ticket.objects.update(language=language)
        ticket.refresh_from_db()
        actions.post_ai_message(ticket=ticket, body=ADVICE, offers_solution=True)
        return sent()[-1]

    return mail_in


@pytest.fixture
def answer(receive):
    """answer(ours, text) is the message that a reply to our mail becomes."""

    def answer(ours, text="", **options):
        mail = receive(letter(text, From=ours["To"], In_Reply_To=ours["Message-ID"], **options))
        mail.delete()  # or the same words a third time would be held as an auto-responder's
        return mail.message

    return answer


def translated(language, words):
    with speaking(language):
        return gettext(words)


@pytest.mark.parametrize(("language", "ours"), [("de", "de"), ("pt-br", "pt"), ("nl", "en"), ("", "en")])
def test_a_reply_is_in_its_ticket_s_language(mail_in, language, ours):
    with speaking("fr"):
        mail = mail_in(language)
    assert mail["Content-Language"] == ours and f'<html lang="{ours}">' in html_of(mail)
    for part in (text_of(mail), html_of(mail)):
        assert translated(ours, "You can answer this mail.") in part


@in_each_language
def test_our_quoted_mail_is_folded_however_it_comes_back(mail_in, answer, language):
    ours = mail_in(language)
    text = text_of(ours)
    broken_anywhere = re.sub(r"([\u3040-\u9fff]{5})(?=\w)", "\\1\n", wrapped(text, 24))
    for quote in (text, marked(f"{GMAIL}\n\n{text}"), f"{OUTLOOK}\n{text}", marked(broken_anywhere)):
        assert answer(ours, f"{SAID}\n\n{quote}").body == SAID, quote
    assert answer(ours, html=f"<p>{SAID}</p><blockquote>{html_of(ours)}</blockquote>").body == SAID


@in_each_language
def test_a_footer_is_known_with_no_mail_to_compare_it_with(mail_in, language):
    footer = text_of(mail_in(language)).partition("yearly team plan")[2].strip()
    assert find_footers(f"{SAID}\n{footer}") == [(len(SAID) + 1, len(SAID) + 1 + len(footer))]
    assert find_footers(f"{translated(language, 'That solved it:')} https://forum.example/42") == []


@pytest.mark.parametrize("earlier", ["", "fr"])
def test_a_mail_from_before_the_ticket_s_language_changed_is_folded_too(mail_in, answer, earlier):
    ours = mail_in(earlier)
    Ticket.objects.update(language="ja")
    assert answer(ours, f"{text_of(ours)}\n\n{SAID}").body == SAID


def test_a_follower_with_no_ticket_hears_in_the_language_of_their_chat(product, customer, staff, sent):
    issue = TicketFactory(product=product)
    actions.publish(ticket=issue, actor=staff, title="Uploads")
    actions.follow(issue=issue, actor=customer, language="es")
    actions.resolve(ticket=issue, actor=staff)
    actions.tell_followers()
    [news] = [mail for mail in sent() if mail["To"] == customer.email]
    assert news["Content-Language"] == "es"
    assert news["Subject"] == translated("es", "Resolved: %(title)s") % {"title": "Uploads"}
