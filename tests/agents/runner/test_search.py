"""A customer who writes in another language than the articles gets the articles that an English one would."""

import pytest
from django.urls import reverse

from agents.grounding.links import foreign_links
from agents.models import ModelCall
from agents.runner.kill_switch import set_kill_switch
from policies.models import Budget, ConfidencePolicy
from tests.agents.drafting import press, suggestion_of
from tests.agents.driving import handed_off, proposal, reply, said_by_ai, work
from tests.factories import ArticleFactory, TicketFactory
from tests.scripted_api import error, sections

ENGLISH = "My files have stopped syncing, and the tray icon is grey."
GERMAN = "Meine Dateien werden nicht mehr abgeglichen, und das Symbol ist grau."
JAPANESE = "ファイルが同期されなくなり、アイコンが灰色です。"
INVOICE = "Und wo finde ich eigentlich meine letzte Rechnung?"


@pytest.fixture(autouse=True)
def _articles(claude, article):
    ArticleFactory(product=article.product, key="invoices", title="Download an invoice", body="See Billing.")
    claude.in_english = {GERMAN: ENGLISH, JAPANESE: ENGLISH, INVOICE: "Where is my last invoice?"}


def shown(request):
    return [each["article_key"] for each in sections(request)["knowledge_base_data"]]


def open_ticket(product, text, **fields):
    return TicketFactory(product=product, subject=text, body=text, **fields)


@pytest.mark.parametrize("text", [GERMAN, JAPANESE])
def test_a_ticket_is_shown_the_articles_of_its_english_twin(claude, product, text):
    claude.otherwise = proposal()
    twin, ticket = open_ticket(product, ENGLISH), open_ticket(product, text)
    work()
    assert [shown(request) for request in claude.requests] == [["sync_paused"]] * 2
    assert said_by_ai(ticket) == said_by_ai(twin) != []
    assert claude.restated == [[text]]


def test_each_reply_is_restated_once_and_a_short_one_never(claude, product):
    claude.otherwise = proposal(reading="question", reply="Öffnen Sie das Menü.")
    ticket = open_ticket(product, GERMAN)
    work()
    reply(ticket, "Ja, danke")
    reply(ticket, INVOICE)
    assert claude.restated == [[GERMAN], [INVOICE]]
    assert "invoices" in shown(claude.requests[-1])


def test_what_is_restated_is_shown_to_no_model_and_is_no_source(claude, product):
    claude.in_english[GERMAN] = f"{ENGLISH} I am owed 90 euros."
    claude.otherwise = proposal(reply="Sie erhalten 90 Euro.")
    ticket = open_ticket(product, GERMAN)
    work()
    assert handed_off(ticket) == "ungrounded"
    assert "I am owed" not in str(claude.requests)


def test_an_article_in_the_customers_language_is_still_found_by_their_own_words(claude, product):
    ArticleFactory(product=product, key="grau", title="Das Symbol ist grau", body="Dateien abgeglichen")
    claude.script(proposal())
    open_ticket(product, GERMAN)
    work()
    assert shown(claude.requests[0]) == ["sync_paused", "grau"]


def test_articles_in_the_customers_language_need_no_restating(claude, product):
    product.articles.update(locale="de")
    claude.otherwise = proposal(citations=[], confidence=0.1)
    open_ticket(product, GERMAN)
    work()
    assert claude.restated == []


@pytest.mark.parametrize("unusable", ["not JSON", {"restated": []}])
def test_an_unusable_restatement_leaves_the_model_its_own_search(claude, product, unusable):
    claude.in_english = None
    claude.script(unusable, proposal(search_query="grey tray icon"), proposal())
    ticket = open_ticket(product, GERMAN)
    work()
    assert [shown(request) for request in claude.requests[1:]] == [[], ["sync_paused"]]
    assert said_by_ai(ticket)


def test_a_refused_key_hands_off_as_it_does_for_a_diagnosis(claude, product):
    claude.in_english = None
    claude.script(error(401, "authentication_error"))
    ticket = open_ticket(product, GERMAN)
    work()
    assert handed_off(ticket) == "provider_failed"


def test_restating_counts_against_the_budget(claude, product):
    Budget(model_calls=1).save()
    ticket = open_ticket(product, GERMAN)
    work()
    assert handed_off(ticket) == "budget_exhausted"
    assert [call.purpose for call in ModelCall.objects.all()] == ["restate"]


def test_nothing_is_restated_once_the_kill_switch_is_on(claude, product):
    open_ticket(product, GERMAN)
    set_kill_switch(on=True, reason="A drill", by="test")
    work()
    assert claude.restated == []


def test_a_draft_finds_the_article(claude, product, signed_in, staff, customer):
    ticket = open_ticket(product, GERMAN, actor=staff, caller_email=customer.email)
    claude.script(proposal())
    press(signed_in(staff), ticket, "draft")
    work()
    assert shown(claude.requests[0]) == ["sync_paused"]
    assert suggestion_of(ticket).citations


def test_the_playground_finds_the_article(claude, product, signed_in, admin):
    claude.script(proposal())
    signed_in(admin).post(reverse("playground"), {"product": product.pk, "text": JAPANESE})
    work()
    assert shown(claude.requests[0]) == ["sync_paused"]


def test_a_domain_is_found_in_a_text_without_spaces():
    assert foreign_links("詳しくはevil.comをご覧ください。", []) == ["evil.com"]


@pytest.fixture
def german_edition(article):
    fields = {"title": article.title, "body": article.body, "locale": "de"}
    return ArticleFactory(product=article.product, key="sync_paused_de", problem_type="", **fields)


def citing(edition, problem_type, **changes):
    citations = [each | {"article_key": edition.key} for each in proposal()["citations"]]
    return proposal(problem_type=problem_type, citations=citations, **changes)


@pytest.mark.parametrize("confidence", [0.9, 0.5])
@pytest.mark.parametrize("listed", ["sync_paused", "sync_paused_de"])
@pytest.mark.parametrize("its_type", ["sync_paused_de", "german_law"])
def test_always_a_person_holds_for_a_translation(claude, german_edition, its_type, listed, confidence):
    product = german_edition.product
    product.articles.filter(locale="de").update(problem_type=its_type)
    ConfidencePolicy.objects.create(product=product, person_problem_types=[listed])
    shown_as = its_type.removesuffix("_de")
    claude.script(citing(german_edition, shown_as, confidence=confidence))
    ticket = open_ticket(product, GERMAN)
    work()
    assert (said_by_ai(ticket), handed_off(ticket)) == ([], "policy")


@pytest.mark.parametrize(
    ("runbook", "checked", "shown_as"),
    [
        ("sync_paused", "sync_paused", "sync_paused"),
        ("sync_paused_de", "sync_paused", "sync_paused_de"),
        ("sync_paused", "Sync_Paused_DE", "sync_paused_de"),
    ],
)
def test_a_translation_keeps_its_own_runbook_or_check(
    claude, sync, german_edition, runbook, checked, shown_as
):
    sync.add_runbook(key=runbook)
    sync.add_check(verifies=[checked])
    claude.script(citing(german_edition, shown_as))
    ticket = open_ticket(german_edition.product, GERMAN)
    work()
    (article,) = sections(claude.requests[0])["knowledge_base_data"]
    assert (article["article_key"], article["problem_type"]) == ("sync_paused_de", shown_as)
    assert ticket.sessions.get().walks.exists() == (runbook == shown_as)


def test_the_model_is_told_the_teams_language_when_it_reads_translations(claude, german_edition):
    claude.script(citing(german_edition, "sync_paused"))
    open_ticket(german_edition.product, GERMAN)
    work()
    assert sections(claude.requests[0])["desk_state"]["team_language"] == "English"
