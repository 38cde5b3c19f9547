"""Admin as a whole, and the AI's pages in it."""

import pytest
from django.contrib.admin import site
from django.urls import reverse

from agents.chats import actions as chats
from agents.models import Session
from policies.models import AskSettings, Budget, KillSwitch, ModelSettings
from support.models import SignInPolicy
from tests.agents.records import record_a_turn
from tests.factories import ArticleFactory, CategoryFactory, TicketFactory, UserFactory
from tickets import actions
from tickets.models import Mailbox, SavedReply
from tickets.records.erasing import erase_customer

SWITCH = "/admin/policies/killswitch/1/change/"


@pytest.fixture
def diagnosis(customer, product):
    ticket = TicketFactory(actor=customer, product=product, subject="<i>Stuck</i>")
    diagnosis = record_a_turn(ticket.sessions.get())
    actions.request_person(ticket=ticket, actor=customer)
    return diagnosis


@pytest.fixture
def every_page(diagnosis, product, sync, api, admin, rf):
    sync.add_relink()
    sync.add_runbook()
    ArticleFactory(product=product, category=CategoryFactory(product=product))
    product.policies.create()
    product.imports.create()
    diagnosis.session.tool_calls.create(diagnosis=diagnosis, tool_key="nothing", status="refused")
    product.case_runs.create().results.create(case=product.saved_cases.create(text="Is it down?"))
    diagnosis.session.ticket.article_requests.create(session=Session.objects.create(agent="write_article"))
    Mailbox.objects.create(product=product, address="help@example.com")
    SavedReply.objects.create(title="Thanks", body="Thank you.")
    api(admin)
    erase_customer(customer=UserFactory(), actor=admin)
    chats.start(actor=admin, product=product, question="Is it down?")
    for singleton in (AskSettings, Budget, ModelSettings, KillSwitch, SignInPolicy):
        singleton.objects.get_or_create()
    request = rf.get("/admin/")
    request.user = admin

    addresses = ["/admin/", reverse("admin:gaps")]
    for model, pages in site._registry.items():
        name, row = f"admin:{model._meta.app_label}_{model._meta.model_name}", model.objects.latest("pk")
        addresses += [reverse(f"{name}_changelist") + "?q=a"]
        addresses += [reverse(f"{name}_{page}", args=[row.pk]) for page in ("change", "history")]
        if pages.has_add_permission(request):
            addresses.append(reverse(f"{name}_add"))
        if pages.has_delete_permission(request, row):
            addresses.append(reverse(f"{name}_delete", args=[row.pk]))
        if hasattr(model, "history"):
            addresses.append(reverse(f"{name}_simple_history", args=[row.pk, row.history.latest().pk]))
    return addresses


def test_every_page_opens_for_an_admin(every_page, signed_in, admin):
    pages = signed_in(admin)

    assert [address for address in every_page if pages.get(address, follow=True).status_code != 200] == []


def test_no_page_opens_for_anyone_else(every_page, client, signed_in, customer, staff):
    for visitor, ending in [(client, 200), (signed_in(customer), 403), (signed_in(staff), 403)]:
        for address in every_page:
            for response in (visitor.get(address), visitor.post(address)):
                assert response.url.startswith("/admin/login/"), address
        assert visitor.get("/admin/", follow=True).status_code == ending
    assert client.get("/admin/login/").url.startswith("/accounts/login/")


def test_a_session_shows_its_whole_record_as_text(signed_in, admin, diagnosis):
    pages = signed_in(admin)

    session = pages.get(f"/admin/agents/session/{diagnosis.session_id}/change/").text
    quotes = pages.get(f"/admin/agents/diagnosis/{diagnosis.pk}/change/").text

    for shown in [
        "&lt;i&gt;Stuck",
        "1,234",
        "tray icon has been grey",
        "has been paused",
        "asked for a person",
    ]:
        assert shown in session
    assert "Choose &lt;b&gt;Resume" in quotes


def test_the_record_cannot_be_changed(signed_in, admin, diagnosis):
    not_escalated = TicketFactory().sessions.get()
    assert "<textarea" not in signed_in(admin).get(f"/admin/agents/session/{not_escalated.pk}/change/").text

    for model, row in [("session", diagnosis.session_id), ("diagnosis", diagnosis.pk)]:
        for page in ["add", f"{row}/change", f"{row}/delete"]:
            assert signed_in(admin).post(f"/admin/agents/{model}/{page}/", {"post": "yes"}).status_code == 403


def test_the_kill_switch_ends_sessions_and_records_who_and_why(
    signed_in, admin, django_capture_on_commit_callbacks
):
    pages, ticket = signed_in(admin), TicketFactory()

    with django_capture_on_commit_callbacks(execute=True):
        pages.post(SWITCH, {"on": "on", "reason": "Wrong answers"})

    switch = KillSwitch.objects.get()
    assert (switch.on, switch.reason, switch.flipped_by) == (True, "Wrong answers", admin.email)
    assert Session.objects.get(ticket=ticket).escalation.reason == "kill_switch"
    assert "The AI is stopped." in pages.get(SWITCH).text
    assert 'class="banner banner-danger"' in pages.get("/admin/").text

    assert "The AI is running." in pages.post(SWITCH, {"reason": "Fixed"}, follow=True).text
    assert list(switch.history.values_list("on", "reason", "history_user"))[:2] == [
        (False, "Fixed", admin.pk),
        (True, "Wrong answers", admin.pk),
    ]


def test_the_page_says_when_the_variable_holds_the_switch_on(signed_in, admin, settings):
    settings.HELPDESK_AGENT_KILL_SWITCH = True

    assert "HELPDESK_AGENT_KILL_SWITCH is set" in signed_in(admin).post(SWITCH, follow=True).text
