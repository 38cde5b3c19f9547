"""No word of ours reaches a customer untranslated, and none reaches the team translated."""

import re

import pytest
from bs4 import BeautifulSoup

from tests import needs
from tests.guards.in_translation import WORD
from tests.translations import MADE_UP, WIDE_LETTER

pytestmark = [pytest.mark.django_db, pytest.mark.xdist_group("survey")]

READ_OUT = re.compile(r"alt|title|placeholder|aria-label|data-too-\w+|data-remove")
IN_ANY_LANGUAGE = {"Proofdesk", "UTC", "KB", "MB", "Re"}
ADDRESS = re.compile(r"https?://\S+|\S+@\S+|^[A-Z0-9-]{6,}$", re.MULTILINE)  # or a sign-in code


@pytest.fixture
def translated(survey):
    return survey.in_translation or needs.missing("xgettext is not installed.")


def shown_in(html):
    """Leaves out what is marked as being in another language, such as the names in the switch."""
    page = BeautifulSoup(html, "html.parser")
    for other in page.select(f"body [lang]:not([lang={MADE_UP}])"):
        other.extract()
    labels = [value for tag in page() for name, value in tag.attrs.items() if READ_OUT.fullmatch(name)]
    return [*page.stripped_strings, *labels]


def with_english(texts, translated):
    known = translated.not_our_words | IN_ANY_LANGUAGE

    def has_english(text):
        whole = re.sub(r"\w+…|\{\w+\}", "", ADDRESS.sub("", text))
        return not known.issuperset(WORD.findall(whole))

    return set(filter(has_english, texts))


def test_an_unmarked_word_is_noticed(translated):
    page = '<button title="Send">\uff33\uff45\uff4e\uff44</button><p>Your tickets</p>'
    assert with_english(shown_in(page), translated) == {"Send", "Your tickets"}


def test_no_customer_page_has_unmarked_english(translated):
    pages = [visit for visit in translated.pages if visit.is_a("text/html") and visit.content]
    assert len(pages) > 100
    assert {visit.headers["Content-Language"] for visit in pages} == {MADE_UP}
    distinct = {visit.text: visit for visit in pages}.values()
    found = {text: visit for visit in distinct for text in with_english(shown_in(visit.text), translated)}
    assert found == {}


def test_no_mail_to_a_customer_has_unmarked_english(translated):
    texts = []
    for mail in translated.mails:
        assert mail.extra_headers["Content-Language"] == MADE_UP
        texts += [mail.subject, *mail.body.splitlines()]
        texts += [text for html, _ in getattr(mail, "alternatives", []) for text in shown_in(html)]
    assert len(translated.mails) > 10
    assert with_english(texts, translated) == set()


def test_the_desk_and_the_api_s_refusals_stay_english(translated):
    assert len(translated.in_english) > 20
    assert [visit for visit in translated.in_english if WIDE_LETTER.search(visit.text)] == []


def test_only_what_is_said_to_the_customer_is_stored_in_their_language(translated):
    said = {"tickets_message", "tickets_searchentry", "agents_chatstep", "agents_chat"}
    assert "tickets_message" in translated.tables_written
    assert translated.tables_written - said == set()
