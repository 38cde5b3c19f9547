"""Drafting an article from a solved ticket."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from agents import audit
from agents.authoring.actions import request_article
from agents.authoring.scrubber import Scrubber
from agents.models import ArticleRequest, Session
from agents.runner.kill_switch import set_kill_switch
from knowledge.actions import set_status
from knowledge.models import Article
from knowledge.retrieval import retrieve
from policies.models import Budget
from support.errors import Forbidden
from support.models import Product
from tests import scripted_api
from tests.agents.driving import let_pass, work
from tests.factories import ArticleFactory, TicketFactory, UserFactory
from tickets import actions
from tickets.records.erasing import erase_customer

NOTE = "The vendor's firmware is junk"


def written(**changes):
    body = "Lower the feed speed under Settings."
    return {"obstacle": None, "title": "Labels jam", "body": body, "examples": ["It jams"]} | changes


@pytest.fixture
def customer(db):
    return UserFactory(name="Ines Okafor", email="ines.o@example.org")


@pytest.fixture
def solved(product, customer, staff):
    """Handed off for lack of articles, and answered by staff."""
    body = "Labels jam. My password is Tr0ub4dor"
    ticket = TicketFactory(product=product, actor=customer, subject="Labels jam", body=body)
    work()
    actions.add_note(ticket=ticket, actor=staff, body=NOTE)
    answer = "Hi Ines,\n\nlower the feed speed for ines.o@example.org, Ines.\n\nBest,\nSam"
    actions.reply(ticket=ticket, actor=staff, body=answer)
    actions.resolve(ticket=ticket, actor=staff)
    return ticket


@pytest.fixture
def desk(signed_in, staff):
    return signed_in(staff)


def press(desk, ticket):
    return desk.post(ticket.get_absolute_url(), {"action": "draft-article", "seen": "0"}, follow=True)


def test_a_draft_is_out_of_use_until_it_is_validated(claude, solved, desk, signed_in, admin, product):
    client = signed_in(solved.requester)
    assert 'value="draft-article"' in desk.get(solved.get_absolute_url()).text
    assert "The AI is drafting an article" in press(desk, solved).text
    claude.script(written())
    work()

    article = Article.objects.get()
    assert (article.key, article.status, article.examples) == ("labels_jam", "draft", ["It jams"])
    assert retrieve(product=product, query="labels jam") == []
    assert "Labels jam" not in client.get("/help/sync/").text
    assert 'value="draft-article"' not in desk.get(solved.get_absolute_url()).text

    set_status(articles=Article.objects.all(), status="validated", actor=admin)
    assert [hit.key for hit in retrieve(product=product, query="labels jam")] == ["labels_jam"]
    assert "Labels jam" in client.get("/help/sync/").text


def test_neither_the_prompt_nor_a_careless_models_article_gives_anything_away(claude, solved, desk):
    leak = "Ines OKAFOR (ines.o@example.org) used Tr0ub4dor"
    claude.script(written(title=leak, body=leak, examples=[leak]))
    press(desk, solved)
    work()

    [request] = claude.requests
    assert "lower the feed speed" in json.dumps(request)
    assert [text for text in ("junk", "Tr0ub4dor", "example.org") if text in json.dumps(request)] == []
    article = Article.objects.get()
    assert {article.title, article.body, *article.examples} == {"[name] [name] ([email]) used [secret]"}
    assert article.key == "name_name_email_used_secret"


def test_the_local_reasoner_copies_the_answer_under_a_free_key_in_draft_mode_too(solved, signed_in, admin):
    Product.objects.update(mode="draft")
    ArticleFactory(product=solved.product, key="labels_jam")
    pages = signed_in(admin)
    assert f'name="ticket" value="{solved.pk}"' in pages.get(reverse("gaps")).text

    pages.post(reverse("gaps"), {"ticket": solved.pk})
    work()

    article = Article.objects.get(status="draft")
    assert (article.key, article.body) == ("labels_jam_2", "Lower the feed speed for [email], [name].")
    assert f"/admin/knowledge/article/{article.pk}/change/" in pages.get(reverse("gaps")).text


def test_a_second_press_makes_no_second_draft_unless_the_first_is_deleted(solved, desk):
    for _ in range(2):
        press(desk, solved)
        press(desk, solved)
        work()
    assert (Article.objects.count(), ArticleRequest.objects.count()) == (1, 1)
    assert solved.events.filter(kind="article_asked").count() == 1

    Article.objects.all().delete()
    assert "The drafted article was deleted" in desk.get(solved.get_absolute_url()).text
    press(desk, solved)
    work()
    assert Article.objects.count() == 1


def test_a_failure_says_why_and_may_be_tried_again(claude, solved, desk):
    for reply, why in [
        (written(obstacle="Ines was refunded."), "found no article in it: [name] was refunded."),
        (written(body=" "), "no title or no text"),
        (scripted_api.error(400, text="Too long."), "Anthropic answered 400: Too long."),
        ({"title": 3}, "does not fit its schema"),
    ]:
        claude.script(reply)
        press(desk, solved)
        work()
        assert why in desk.get(solved.get_absolute_url()).text
    assert not Article.objects.exists()

    claude.script(scripted_api.error(529), written())
    press(desk, solved)
    work()
    let_pass(2)
    work()
    assert Article.objects.count() == 1


def test_budgets_and_the_kill_switch_stop_it(claude, solved, desk, django_capture_on_commit_callbacks):
    Budget.objects.create(daily_tokens=0)
    press(desk, solved)
    work()
    assert "tokens a day" in ArticleRequest.objects.get().failure

    press(desk, solved)
    with django_capture_on_commit_callbacks(execute=True):
        set_kill_switch(on=True, reason="", by="a test")
    assert "kill switch" in ArticleRequest.objects.last().failure.lower()
    assert press(desk, solved).status_code == 503
    assert (claude.requests, Session.objects.active().count()) == ([], 0)


def test_what_cannot_make_an_article_is_refused(solved, desk, staff, customer, signed_in):
    ticket = TicketFactory(product=solved.product)
    assert "Resolve this one first" in press(desk, ticket).text
    actions.add_note(ticket=ticket, actor=staff, body=NOTE)
    actions.resolve(ticket=ticket, actor=staff)
    assert "no public answer" in press(desk, ticket).text
    with pytest.raises(Forbidden):
        request_article(ticket=solved, actor=customer)
    for user in (staff, customer):
        response = signed_in(user).post(reverse("gaps"), {"ticket": solved.pk})
        assert response.url.startswith("/admin/login/")
    Product.objects.update(mode="off")
    assert "The AI is off for Sync" in press(desk, solved).text
    assert not ArticleRequest.objects.exists()


def test_it_stays_out_of_the_tickets_record_and_the_figures(solved, desk, client, settings, signed_in, admin):
    settings.METRICS_TOKEN = "token"
    desk.get(solved.get_absolute_url())
    with CaptureQueriesContext(connection) as queries:
        desk.get(solved.get_absolute_url())
    before = len(queries)
    request = request_article(ticket=solved, actor=admin)
    work()

    with CaptureQueriesContext(connection) as queries:
        page = desk.get(solved.get_absolute_url()).text
    assert len(queries) == before
    assert "Earlier AI" not in page
    assert audit.violations() == []
    metrics = client.get("/metrics", headers={"Authorization": "Bearer token"}).text
    started = [line for line in metrics.splitlines() if line.startswith("proofdesk_agent_sessions_started")]
    assert started
    assert [line for line in started if "write_article" in line] == []
    assert "Labels jam" in signed_in(admin).get(f"/admin/agents/session/{request.pk}/change/").text


@pytest.mark.parametrize(("state", "kept"), [("asked", 0), ("draft", 0), ("validated", 1)])
def test_erasure_takes_all_but_a_validated_article(solved, admin, customer, state, kept):
    request_article(ticket=solved, actor=admin)
    if state != "asked":
        work()
        set_status(articles=Article.objects.all(), status=state, actor=admin)

    erase_customer(customer=customer, actor=admin)
    work()

    assert (Article.objects.count(), Article.history.exists()) == (kept, bool(kept))
    assert not Session.objects.exists()


def test_scrubbing_finds_what_no_account_holds_and_spares_the_rest(settings):
    said = ["It jams.\n\nThanks,\nRui Costa", "Hello Bea, try again."]
    scrub = Scrubber(name="Will 王伟", email="billing.dupont@example.org", said=said)

    for text, expected in [
        ("Will, Rui Costa, Bea and Dupont's", "[name], [name] [name], [name] and [name]'s"),
        ("请联系王伟处理", "请联系[name]处理"),
        ("At 221B Baker Street, on +44 20 7946 0958", "At [address], on [phone number]"),
        (f"See {settings.SITE_URL}/tickets/4/confirm/", "See [link]"),
        ("Billing will show error E1234 in 2.4.1 for William", None),
    ]:
        assert scrub(text) == (expected or text)
