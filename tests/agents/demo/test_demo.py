import re
import shutil

import pytest
from django.contrib import auth
from django.test import Client
from django.utils.html import escape

from agents.demo import sample
from agents.demo.service.accounts import cause_problem, open_account
from agents.demo.service.api import CREDENTIAL
from agents.demo.stories import STORIES, SUGGESTIONS
from agents.folders import load_product
from agents.models import CallStatus, Chat, Check, ToolCall, Walk
from knowledge import embedding
from knowledge.models import Article
from policies.models import Connection, Tool
from support import files
from support.file_errors import ErrorReport
from support.models import Product, Role, User
from tests.agents.driving import outcomes, reply, resolved_by, said_by_ai, session_of, watch_for, work
from tests.agents.portal.browsing import ask, get_help, press
from tickets.models import Ticket
from tickets.records.erasing import erase_customer

GET_EMBEDDER = embedding.get_embedder
CASEY = sample.SIGN_IN_AS[Role.CUSTOMER]
STATUS = f"/demo/sync/api/status?email={CASEY}"
UNLOCK = f"/demo/sync/api/actions/unlock?email={CASEY}"


@pytest.fixture(params=["bm25", "hybrid"])
def either_ranking(request, monkeypatch):
    if request.param == "hybrid":
        monkeypatch.setattr(embedding, "get_embedder", GET_EMBEDDER)
        request.getfixturevalue("embedding_model")


@pytest.mark.parametrize(("role", "path"), [("customer", "/"), ("staff", "/desk/"), ("admin", "/admin/")])
def test_one_click_signs_in_and_every_page_can_switch(demo, client, role, path):
    client.post("/demo/sign-in/admin/")
    assert client.post(f"/demo/sign-in/{role}/").url == path
    assert auth.get_user(client).role == role
    html = client.get(path).text
    assert all(f"/demo/sign-in/{other}/" in html for other in Role.values)


@pytest.mark.parametrize("path", ["/demo/", "/", "/desk/", "/admin/", "/accounts/login/"])
def test_a_visitor_sees_the_buttons_at_once(demo, client, path):
    assert "/demo/sign-in/customer/" in client.get(path, follow=True).text


def test_a_link_or_another_site_signs_nobody_in(demo):
    browser = Client(enforce_csrf_checks=True)
    assert browser.get("/demo/sign-in/admin/").status_code == 405
    assert browser.post("/demo/sign-in/admin/").status_code == 403
    assert not auth.get_user(browser).is_authenticated


def test_a_deactivated_sample_user_is_explained(demo, client):
    User.objects.filter(role=Role.STAFF).update(is_active=False)
    assert "no longer an active staff" in client.post("/demo/sign-in/staff/", follow=True).text
    assert not auth.get_user(client).is_authenticated


def test_an_erased_sample_customer_comes_back(demo, client):
    erase_customer(customer=User.objects.get(email=CASEY), actor=None)
    client.post("/demo/sign-in/customer/")
    assert auth.get_user(client).name == "Casey Morgan"


def test_none_of_it_exists_outside_the_demo(db, sync_api, settings):
    settings.DEMO = False
    pages = ["", "sign-in/admin/", "stories/proof/", "stories/proof/start/", "ask/filed/", "sync/"]
    for path in [STATUS, UNLOCK, *(f"/demo/{page}" for page in pages)]:
        assert (sync_api.get(path).status_code, sync_api.post(path).status_code) == (404, 404), path
    assert "/demo/" not in sync_api.get("/", follow=True).text
    assert list(settings.DATA_DIR.iterdir()) == []


def test_a_second_start_adds_nothing_and_keeps_edits(demo):
    sample.open_tickets()
    Article.objects.filter(key="quota_full").update(title="Edited")
    sample.set_up()
    sample.open_tickets()
    assert Ticket.objects.count() == len(sample.TICKETS)
    assert Article.objects.get(key="quota_full").title == "Edited"


def test_the_sample_cases_cover_the_articles_that_customers_may_see(demo):
    problems = ErrorReport()
    expected = {row["expected"] for row in files.read_json_lines(sample.FOLDER / "cases.jsonl", problems)}
    problems.refuse_if_any()
    assert expected == {None, *Article.objects.retrievable().values_list("key", flat=True)}


def test_a_copy_of_the_sample_loads_outside_the_demo(db, tmp_path):
    loaded = load_product(shutil.copytree(sample.FOLDER, tmp_path / "mine"))
    assert loaded.warnings == []
    checked = {problem for tool in loaded.product.tools.all() for problem in tool.verifies}
    assert checked == set(loaded.product.runbooks.values_list("key", flat=True)) != set()
    assert checked < set(Article.objects.values_list("key", flat=True))


def test_the_tools_follow_the_port_unless_an_admin_moved_them(demo):
    Tool.objects.filter(key="sync_status").update(url="http://127.0.0.1:7000/mine", connection=None)
    Tool.objects.filter(key="lock_status").update(url=f"http://127.0.0.1:8000{STATUS}", connection=None)
    for port in (8001, 8002):
        sample.point_tools_at(port)
    assert Tool.objects.get(key="lock_status").url == f"http://127.0.0.1:8002{STATUS}"
    assert Connection.objects.get().base_url == "http://127.0.0.1:8002/demo/sync/api"
    assert Tool.objects.get(key="sync_status").url == "http://127.0.0.1:7000/mine"


def test_the_desk_starts_with_a_proven_fix_and_a_call_to_approve(served, either_ranking):
    sample.open_tickets()
    work()
    assert Ticket.objects.get(resolved_by="ai").subject == "Uploads are very slow"
    assert ToolCall.objects.get(status=CallStatus.AWAITING_APPROVAL).tool_key == "unlock_account"


def start_story(client, key):
    form = client.post(f"/demo/stories/{key}/start/", follow=True).context["form"]
    client.post(f"/demo/stories/{key}/", {field.name: field.value() or "" for field in form})
    work()
    return Ticket.objects.latest("id")


def reply_as_told(ticket, key):
    for words in re.findall("“(.*?)”", " ".join(STORIES[key].steps)):
        ticket.refresh_from_db()
        reply(ticket, words)


def test_the_story_of_two_problems_ends_as_the_guide_says(served, either_ranking, client):
    ticket = start_story(client, "two-problems")
    session = session_of(ticket)
    reply_as_told(ticket, "two-problems")
    assert [problem.outcome for problem in session.problems.all()] == ["confirmed", "proven"]
    assert resolved_by(ticket) == "customer"


def test_the_story_of_a_watch_ends_as_the_guide_says(served, either_ranking, client):
    ticket = start_story(client, "watch")
    reply_as_told(ticket, "watch")
    assert said_by_ai(ticket)[-1].startswith("There is no rush.")
    client.post("/demo/sync/", {"action": "resume"})
    watch_for(120)
    assert (resolved_by(ticket), outcomes(ticket)) == ("ai", ["proven"])


def test_each_story_breaks_what_its_words_describe(served, either_ranking, client):
    for key in ("proof", "false-claim", "consent", "approval"):
        start_story(client, key)
    problems = ["sync_paused", "quota_full", "device_unlinked", "account_locked"]
    assert [walk.version.runbook.key for walk in Walk.objects.order_by("pk")] == problems
    assert [check.call.verdict for check in Check.objects.all()] == ["failed"] * len(problems)


def test_each_suggestion_ends_its_chat_as_the_guide_says(served, either_ranking, client):
    presses = {"resolved_by_agent": ["yes"], "linked": ["yes"], "filed": ["no"], "aborted": ["discard"]}
    sample.open_tickets()
    work()
    for outcome, suggestion in SUGGESTIONS.items():
        home = client.post(f"/demo/ask/{outcome}/", follow=True)
        assert f"{suggestion.question}</textarea>" in home.text and suggestion.steps[-1] in home.text
        chat = get_help(client, ask(client, Product.objects.get(), suggestion.question))
        for words in re.findall("“(.*)”", " ".join(suggestion.steps)):
            press(client, chat, "reply", body=words)
        for action in presses[outcome]:
            press(client, chat, action)
        if outcome == "filed":
            press(client, chat, "confirm", subject="Still locked out", body=chat.draft["body"])
        assert chat.outcome == outcome, list(chat.steps.values_list("text", flat=True))
    assert sample.KNOWN_ISSUE in client.get("/").text
    filed = Chat.objects.get(outcome="filed")
    assert filed.steps.get(kind="solution").text not in said_by_ai(filed.ticket)


def test_a_storys_steps_outlast_a_switch_of_role_and_end_at_the_guide(demo, client):
    step = escape(STORIES["approval"].steps[1])
    client.post("/demo/stories/approval/start/")
    assert step in client.post("/demo/sign-in/staff/", follow=True).text
    client.get("/demo/")
    assert step not in client.get("/desk/").text


def test_in_the_app_a_customer_fixes_their_own_account_but_cannot_unlock_it(demo, signed_in):
    for email in (CASEY, "mei@example.com"):
        cause_problem(email, "paused")
    mei, sam = (signed_in(User.objects.get(email=f"{name}@example.com")) for name in ("mei", "sam"))
    assert "Syncing is on" in mei.post("/demo/sync/", {"action": "resume"}, follow=True).text
    assert mei.post("/demo/sync/", {"action": "unlock"}).status_code == 400
    assert sam.post("/demo/sync/", {"action": "resume"}).status_code == 400
    with open_account(CASEY) as account:
        assert account.paused


def test_the_service_acts_once_for_each_idempotency_key(sync_api):
    first = sync_api.post(UNLOCK, headers={"Idempotency-Key": "a"}).json()
    cause_problem(CASEY, "locked")
    assert sync_api.post(UNLOCK, headers={"Idempotency-Key": "a"}).json() == first
    assert (
        sync_api.post(UNLOCK.replace("unlock", "resume"), headers={"Idempotency-Key": "a"}).status_code == 422
    )
    assert sync_api.post(UNLOCK).status_code == 400
    assert sync_api.get(STATUS).json()["sign_in"] == "locked"

    assert sync_api.post(UNLOCK, headers={"Idempotency-Key": "b"}).json()["sign_in"] == "open"
    with open_account(CASEY) as account:
        assert account.runs_by_desk == {"unlock": 2}


@pytest.mark.parametrize(("secret", "header"), [("right", "Bearer wrong"), ("right", ""), ("", "Bearer ")])
def test_the_service_needs_its_credential(sync_api, monkeypatch, secret, header):
    monkeypatch.setenv(CREDENTIAL, secret)
    headers = {"Authorization": header, "Idempotency-Key": "a"}
    assert sync_api.get(STATUS, headers=headers).status_code == 401
    assert sync_api.post(UNLOCK, headers=headers).status_code == 401
