"""Typing a ticket into the playground."""

import json
import re
from datetime import timedelta

import pytest
from django.apps import apps
from django.urls import reverse
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from agents import audit, tasks
from agents.insights.metrics import AgentMetrics
from agents.models import SavedCase, Session, Trial
from agents.runner.kill_switch import set_kill_switch
from policies.models import Budget
from support.models import Product
from tests.agents.driving import QUOTE, handed_off, let_pass, proposal, work
from tests.agents.fixing import MARKUP, RELINK_STEP, using
from tests.factories import CategoryFactory, TicketFactory
from tests.scripted_api import error, message

TEXT = "Nothing is syncing\nThe tray icon is grey."
INVENTED = [{"article_key": "sync_paused", "quote": "Reinstall Windows twice, and then wait."}]


def submit(pages, product, **fields):
    form = {"product": product.pk, "text": TEXT, "signed_in": "on"} | fields
    return pages.post(reverse("playground"), form)


def tried(pages, product, **fields):
    address = submit(pages, product, **fields).url
    work()
    return pages.get(address)


def row_counts():
    return {model._meta.label: model._base_manager.count() for model in apps.get_models()}


def test_a_trial_runs_on_the_worker_and_shows_how_it_was_judged(claude, pages, product, article):
    claude.script(proposal(search_query="tray"), proposal(citations=INVENTED), proposal(summary=MARKUP))
    category = CategoryFactory(product=product, name="Devices")
    product.policies.create(category=category, high=0.85, low=0.2)
    Product.objects.update(mode="off")

    address = submit(pages, product, category=category.pk).url
    assertContains(pages.get(address), "working on it")
    assert (pages.get(f"{address}?poll").status_code, claude.requests) == (204, [])
    work()

    page = pages.get(f"{address}?poll")
    for shown in [
        *["It proceeds", "Choose Resume in the tray menu.", f"“{QUOTE}”", article.body, "90% · High band"],
        *["Hands off below 20%, proceeds from 85%", "Sync / Devices", "Once Sync is live", "3 model calls"],
        *["searched once more, for “tray”", "Sent back for repair", "&lt;img"],
    ]:
        assertContains(page, shown)
    assertNotContains(page, "<img src=x")


@pytest.mark.parametrize(
    ("answers", "steps", "shown"),
    [
        ([proposal()], None, "asks for the check"),
        ([proposal(confidence=0.5)], None, "It asks a question"),
        ([proposal(confidence=0.1)], None, "It goes to staff"),
        ([proposal(citations=INVENTED)] * 2, None, "Not grounded"),
        ([using()], None, "The gate rules: Staff must approve."),
        ([using("escalate", {"reason": "Needs a refund."})], None, "Needs a refund."),
        ([proposal(lead_in="Let us see.")], [{"id": "a", "say": "Restart it."}], "starts the runbook"),
        ([proposal()], [RELINK_STEP], "The runbook asks for the tool"),
    ],
)
def test_it_foretells_a_real_ticket_and_leaves_only_its_own_rows(
    claude, pages, product, article, sync, customer, answers, steps, shown
):
    sync.add_check()
    sync.add_relink("high")
    if steps:
        sync.add_runbook(steps)
    claude.script(*answers)
    before = row_counts()

    page = tried(pages, product)

    assertContains(page, shown)
    grown = {name for name, count in row_counts().items() if count != before[name]}
    assert grown == {"agents.Session", "agents.Trial", "agents.ModelCall"}
    assert sync.service.requests == []
    assert audit.violations() == []
    counters = [family for family in AgentMetrics().collect() if family.type != "gauge"]
    risen = [family.name for family in counters if any(sample.value for sample in family.samples)]
    assert [name for name in risen if "_model_" not in name] == []  # the calls were really made and paid for

    claude.script(*answers)
    ticket = TicketFactory(actor=customer, product=product, subject="Nothing is syncing", body=TEXT)
    work()
    effects = Trial.objects.get().findings["effects"]
    told = ticket.messages.exclude(author_role="customer").order_by("id")
    assert [each["body"] for each in effects if "body" in each] == [each.body for each in told]
    assert [each["tool"] for each in effects if "tool" in each] == [
        call.tool_key for call in ticket.sessions.get().tool_calls.all()
    ]
    # The two may have been asked in different minutes.
    trial, real = (
        re.sub(r"\w+ [\d-]{10}, \d\d:\d\d", "", str(claude.requests[at])) for at in (0, len(answers))
    )
    assert trial == real


def test_a_tool_that_would_run_at_once_is_not_run(claude, pages, product, article, sync):
    sync.add_relink("low")
    claude.script(using(), using(arguments={"colour": "red"}))

    assertContains(tried(pages, product), "The gate rules: It may run at once.")
    assertContains(tried(pages, product), "The gate refuses: The arguments do not fit the tool.")
    assert (sync.service.requests, len(claude.requests)) == ([], 2)


def test_the_gate_rules_on_each_tool_for_a_customer_who_has_not_signed_in(
    claude, pages, product, article, sync
):
    sync.add_check(permission="billing")
    sync.add_relink("medium")
    sync.add_runbook()
    claude.script(proposal(customer_language="German"))

    page = tried(pages, product, signed_in="")

    rulings = {tool["key"]: tool["ruling"] for tool in Trial.objects.get().findings["tools"]}
    assert rulings["relink"] == "The customer has not signed in."
    assert rulings["status"] == "The product has not granted the tool's permission."
    assert rulings["known_issues"] == "It may run at once."
    for shown in ["Bitte melden Sie sich an", "translate your wording into German", "Is the icon grey?"]:
        assertContains(page, shown)


def test_secrets_reach_neither_the_model_nor_the_database(claude, pages, product, article):
    claude.script(proposal())

    tried(pages, product, text="Not syncing for ann@example.org, password: hunter2hunter2")

    kept = json.dumps(claude.requests) + Trial.objects.get().text
    assert "Not syncing" in kept
    assert "ann@example.org" not in kept
    assert "hunter2" not in kept


def test_its_tokens_count_toward_the_daily_cap(claude, pages, product, article, customer):
    Budget(daily_tokens=1000).save()
    claude.script(message(proposal(), input_tokens=1000))
    assertContains(tried(pages, product), "It proceeds")

    assertContains(tried(pages, product), "The installation has used its 1,000 tokens a day.")
    ticket = TicketFactory(actor=customer, product=product)
    work()
    assert (handed_off(ticket), len(claude.requests)) == ("budget_exhausted", 1)


def test_the_kill_switch_ends_a_trial_and_refuses_the_next(claude, pages, product, article):
    address = submit(pages, product).url
    set_kill_switch(on=True, reason="", by="ops")
    work()

    assertContains(pages.get(address), "It goes to staff")
    refused = submit(pages, product)
    assertContains(refused, "so the AI tries nothing", status_code=400)
    assertContains(refused, "The tray icon is grey.", status_code=400)
    assert (claude.requests, Session.objects.active().count()) == ([], 0)


def test_an_outage_is_retried_and_then_shown(claude, pages, product, article):
    claude.script(*[error(529, text="Overloaded")] * 3)
    address = submit(pages, product).url
    for _ in range(3):
        work()
        let_pass(10)

    assertContains(pages.get(address), "Overloaded")


def test_bad_input_starts_nothing(claude, pages, product, settings):
    for fields, cause in [
        ({"text": " "}, "This field is required"),
        ({"text": "a\x00"}, "Null characters"),
        ({"text": "a" * 100_001}, "the limit is 100,000"),
        ({"category": CategoryFactory().pk}, "is not a category of Sync"),
    ]:
        assertContains(submit(pages, product, **fields), cause, status_code=400)
    settings.ANTHROPIC_API_KEY = ""
    assertContains(submit(pages, product), "Set ANTHROPIC_API_KEY, or", status_code=400)

    assert not Session.objects.exists()
    for query in ["x", "9" * 30]:
        assert pages.get(f"{reverse('playground')}?product={query}").status_code == 200
    for page in ["trial", "try-case", "admin:agents_caserun_change"]:
        assert pages.get(reverse(page, args=[10**30])).status_code == 404


def test_a_trial_is_saved_as_a_case_once(claude, pages, product, article):
    claude.script(proposal())
    address = tried(pages, product).request["PATH_INFO"]

    assertContains(pages.post(address), "Choose the right article", status_code=400)
    assertContains(pages.post(address, {"other": "sync_pause"}), "mean “sync_paused”", status_code=400)
    for form, expected in [({"expected": "sync_paused"}, "sync_paused"), ({"expected": ""}, "")]:
        pages.post(address, form)
        assert list(SavedCase.objects.values_list("text", "expected")) == [(TEXT, expected)]
    assertContains(pages.get(reverse("try-case", args=[SavedCase.objects.get().pk])), TEXT)


def test_a_trials_words_go_after_a_week(claude, pages, product):
    page = tried(pages, product)
    assertContains(page, "It goes to staff")  # with no article, and so with no model call

    Session.objects.update(ended_at=timezone.now() - timedelta(days=8))
    tasks.sweep()

    assert pages.get(page.request["PATH_INFO"]).status_code == 404
    assert list(Trial.objects.values_list("text", "findings")) == [("", {})]


def test_a_product_can_be_deleted_under_a_trial(claude, pages, product):
    submit(pages, product)

    pages.post(reverse("admin:support_product_delete", args=[product.pk]), {"post": "yes"})
    work()

    assert (Product.objects.count(), Session.objects.get().status) == (0, "cancelled")


def test_only_admins_reach_it(signed_in, staff, customer):
    addresses = [reverse(name) for name in ("playground", "admin:upload_cases")]
    addresses += [reverse(name, args=[1]) for name in ("trial", "try-case")]
    for visitor in map(signed_in, (staff, customer)):
        for address in addresses:
            assert visitor.post(address).url.startswith("/admin/login/")
