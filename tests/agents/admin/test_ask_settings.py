"""Ask in Admin and in the metrics."""

import pytest
from django.db import OperationalError, connection

from agents.models import Chat
from policies.models import AskSettings
from tests.agents.api.calling import ASKED, on
from tests.agents.chats.chatting import SOLVE, choose

SETTINGS = "/admin/policies/asksettings/1/change/"


@pytest.fixture
def pages(signed_in, admin):
    return signed_in(admin)


def save(pages, **changes):
    form = pages.get(SETTINGS).context["adminform"].form
    assert set(form.fields) == {field.name for field in AskSettings._meta.fields} - {"id"}
    return pages.post(SETTINGS, form.initial | changes, follow=True).text


def test_the_settings_are_saved_with_their_history(pages, admin):
    save(pages, router_enabled="on", router_floor=0.8, web_domains="docs.example.com\r\nexample.org/help")

    saved = AskSettings.current()
    assert (saved.router_enabled, saved.router_floor) == (True, 0.8)
    assert saved.web_domains == ["docs.example.com", "example.org/help"]
    assert list(saved.history.values_list("router_floor", flat=True)) == [0.8, 0.6]
    assert saved.history.latest().history_user == admin


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"router_floor": 60}, "less than or equal to 1"),
        ({"web_domains": "https://example.com"}, "is not a domain"),
        ({"steps": -1}, "greater than or equal to 0"),
    ],
)
def test_impossible_settings_are_refused(pages, change, cause):
    assert cause in save(pages, **change)
    assert AskSettings.history.count() == 1


def test_a_chat_shows_its_whole_record_as_text_and_cannot_be_changed(pages, ann, claude):
    claude.script(choose("retry_kb", query="<b>grey</b>"), SOLVE)
    number = ann.start(question="<i>Tray icon is grey")["session_id"]
    address = f"/admin/agents/chat/{number}"

    page = pages.get(f"{address}/change/").text

    assert all(shown in page for shown in ["&lt;i&gt;Tray", "&lt;b&gt;grey", "retry_kb", SOLVE["reply"]])
    assert [pages.post(f"{address}/{each}/").status_code for each in ("change", "delete")] == [403, 403]
    assert pages.get(f"/admin/agents/chat/{'9' * 30}/change/").status_code == 302
    for page in ["session/", f"session/{number}/change/", "chat/?q=tray"]:
        assert f"{address}/change/" in pages.get(f"/admin/agents/{page}").text


def test_a_chat_keeps_its_customer_and_product_from_being_deleted(pages, ann, customer, product):
    ann.post("agent/start", ASKED)

    for address in (f"user/{customer.pk}", f"product/{product.pk}"):
        page = pages.post(f"/admin/support/{address}/delete/", {"post": "yes"})
        assert (page.status_code, len(page.context["protected"])) == (200, 1)
    assert Chat.objects.exists()


def test_the_metrics_count_what_the_router_led_to_and_how_chats_ended(ann, client):
    AskSettings.objects.create(router_enabled=True)
    complaint = ASKED | {"question": "Something is broken, I want a refund and a person"}
    ann.post("ask", complaint)
    for asked in (complaint, ASKED):
        ann.post("agent/abort", on(ann.post("agent/start", asked).json()))

    counted = ("proofdesk_agent_sessions", "proofdesk_chats")
    assert [line for line in client.get("/metrics").text.splitlines() if line.startswith(counted)] == [
        'proofdesk_agent_sessions_started_total{agent="helpdesk",trigger="customer"} 1.0',
        'proofdesk_agent_sessions_started_total{agent="helpdesk",trigger="llm_router"} 1.0',
        'proofdesk_agent_sessions_started_total{agent="kb_answer",trigger="customer"} 1.0',
        'proofdesk_chats_ended_total{agent="helpdesk",outcome="aborted"} 2.0',
        'proofdesk_chats_ended_total{agent="kb_answer",outcome="answered"} 1.0',
    ]


def test_the_other_metrics_survive_the_database(db, client):
    def unreachable(*arguments):
        raise OperationalError

    with connection.execute_wrapper(unreachable):
        assert "django_http_requests" in client.get("/metrics").text
