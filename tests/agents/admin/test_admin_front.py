"""Admin's front page and menu."""

import re
from datetime import timedelta

import pytest
from django.contrib.admin import site
from django.urls import reverse
from django.utils import timezone

from agents.admin import menu
from agents.models import Session, Trial
from knowledge import retrieval
from policies.models import KillSwitch, Tool
from support import pulse
from support.models import Product
from tests.agents.driving import let_pass, work
from tests.factories import ArticleFactory, ProductFactory, TicketFactory, UserFactory
from tickets.models import Mailbox, OutgoingMail, Poll

SWITCH = "/admin/policies/killswitch/1/change/"


@pytest.fixture
def pages(signed_in, admin, monkeypatch):
    monkeypatch.setattr(retrieval, "is_hybrid", lambda: True)
    monkeypatch.setattr(pulse, "has_stopped", lambda: False)
    return signed_in(admin)


def warnings(pages):
    return " ".join(re.findall(r'(?s)<li class="alert.*?</li>', pages.get("/admin/").text))


def steps(pages, query=""):
    found = re.findall(r'<li( class="done")?>\s+<a href="(.*?)">(.*?)</a>', pages.get(f"/admin/{query}").text)
    return {label: (bool(done), url) for done, url, label in found}


def done(pages, query=""):
    return [label for label, (is_done, _) in steps(pages, query).items() if is_done]


def test_the_menu_lists_every_model_even_one_that_it_does_not_know(pages, monkeypatch):
    monkeypatch.delitem(menu.GROUPS, "Manage people")

    page = pages.get("/admin/support/user/").text

    for model in site._registry:
        address = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        assert f'<li><a href="{address}"' in page
    assert '/admin/support/user/" aria-current="page"' in page.partition("<h2>More</h2>")[2]


def test_the_kill_switch_flips_from_the_front_page(pages, admin, django_capture_on_commit_callbacks):
    ticket = TicketFactory()
    assert 'name="on" value="on"' in pages.get("/admin/").text

    with django_capture_on_commit_callbacks(execute=True):
        stopped = pages.post(SWITCH, {"on": "on", "reason": "<b>Wrong</b>", "_front": ""}, follow=True)

    assert stopped.redirect_chain == [("/admin/", 302)]
    assert f"by {admin.email}: &lt;b&gt;Wrong" in stopped.text
    assert "Start the AI" in stopped.text
    assert 'name="on"' not in stopped.text
    assert ticket.sessions.get().escalation.reason == "kill_switch"
    assert "The AI is running" in pages.post(SWITCH, {"reason": "Fixed", "_front": ""}, follow=True).text
    assert not KillSwitch.stops_the_ai()


def test_a_switch_that_the_variable_holds_offers_no_button(pages, settings):
    settings.HELPDESK_AGENT_KILL_SWITCH = True

    page = pages.get("/admin/").text

    assert "The AI is stopped" in page
    assert 'name="_front"' not in page


def test_missing_settings_are_each_named_once(pages, settings, monkeypatch):
    assert "No warnings" in pages.get("/admin/").text
    settings.REASONER, settings.EMAIL_BACKEND = "claude", "django.core.mail.backends.filebased.EmailBackend"
    monkeypatch.setattr(retrieval, "is_hybrid", lambda: False)

    page, listed = pages.get("/admin/").text, warnings(pages)

    for words in ["Set ANTHROPIC_API_KEY", "BM25 alone", "HF_HOME", "Set EMAIL_URL"]:
        assert (page.count(words), words in listed) == (1, True)


def test_overdue_turns_say_that_the_worker_looks_dead(pages, ticket):
    assert warnings(pages) == ""
    let_pass(300)
    assert "1 AI turn is overdue, by up to 5" in warnings(pages)
    work()
    assert warnings(pages) == ""


def test_failing_mail_is_named_until_it_is_sent_or_old(pages, customer):
    mail = OutgoingMail.objects.filter(pk=OutgoingMail.objects.create(recipient=customer, body="Hi").pk)
    long_ago = timezone.now() - timedelta(days=8)
    for changes, is_named in [
        ({"error": "Held by the hourly limit"}, False),
        ({"attempts": 1, "error": "ConnectionRefusedError"}, True),
        ({"state": "sent"}, False),
        ({"state": "failed"}, True),
        ({"due_at": long_ago}, False),
    ]:
        mail.update(**changes)
        assert ("did not go out" in warnings(pages)) == is_named, changes


def test_a_mailbox_that_fails_or_is_not_polled_is_named(pages, article):
    mailbox = Mailbox.objects.create(product=article.product, address="a@example.com", host="imap.invalid")
    Poll.objects.create(mailbox=mailbox)
    assert warnings(pages) == ""
    Poll.objects.update(due_at=timezone.now() - timedelta(minutes=5))
    assert "worker and beat" in warnings(pages)
    Poll.objects.update(lease_until=timezone.now() + Poll.LEASE)  # A long poll is under way.
    assert warnings(pages) == ""
    Poll.objects.update(error="The password was refused.")
    assert "a@example.com is not being fetched. The password was refused." in warnings(pages)
    Mailbox.objects.update(enabled=False)
    assert warnings(pages) == ""


def test_a_live_product_needs_a_public_article_and_a_tool_its_credential(pages, product, sync, monkeypatch):
    ProductFactory(name="Drafting", mode="draft")
    ArticleFactory(product=product, audience="staff")
    ArticleFactory(product=product, status="draft")
    sync.add_relink()
    Tool.objects.filter(product=product).update(credential="TOOL_SECRET_FRONT")

    listed = warnings(pages)

    assert "Sync is live with no validated public article" in listed
    assert "TOOL_SECRET_FRONT is not set" in listed
    assert "Drafting" not in listed
    ArticleFactory(product=product)
    monkeypatch.setenv("TOOL_SECRET_FRONT", "value")
    assert warnings(pages) == ""


def test_the_checklist_follows_the_rows_from_an_empty_install_to_live(pages):
    labels = list(steps(pages))
    assert (len(labels), done(pages)) == (8, [])
    product = ProductFactory(mode="draft")
    assert done(pages) == labels[:1]

    for number, take_step in enumerate(
        [
            lambda: ArticleFactory(product=product),
            lambda: Trial.objects.create(session=Session.objects.create(), product=product, text="Hi"),
            lambda: TicketFactory(product=product),
            lambda: product.policies.create(high=0.8),
            lambda: pages.post(steps(pages)["Choose how a fault ends"][1], {"unproven_fixes": "review"}),
            lambda: UserFactory(role="staff"),
            lambda: Product.objects.update(mode="live"),
        ],
        start=2,
    ):
        assert pages.get(steps(pages)[labels[number - 1]][1], follow=True).status_code == 200
        take_step()
        assert done(pages) == labels[:number]

    ProductFactory()
    assert done(pages) == done(pages, "?product=nonsense") == ["Create a product", "Invite the team"]
    assert done(pages, f"?product={product.pk}") == labels


def test_a_product_links_to_the_pages_about_it(pages, product):
    page = pages.get(f"/admin/support/product/{product.pk}/change/").text

    links = re.findall(r'href="(.*?)"', page.partition('"This product"')[2].partition("</nav>")[0])

    for name in ["admin:knowledge_article_import", "playground", "insights", "gaps"]:
        assert f"{reverse(name)}?product={product.pk}" in links
    assert {pages.get(link, follow=True).status_code for link in links} == {200}
