"""What a customer is shown of a runbook that collects values, calls another, waits and hands off."""

import io
import json
from zipfile import ZipFile

import pytest

from agents.models import StepRecord
from tests.agents.diagnosis.talking import Customer
from tests.agents.driving import handed_off, proposal, work
from tests.agents.fixing import MARKUP, last_call, steps_of
from tests.agents.long_walk import CONDITION, HIDDEN_ID, REASON, let_days_pass
from tests.agents.phone_lines import ADD_DATA, HOW_MUCH, PICK_A_LINE
from tests.pages import Page
from tests.tool_service import Response
from tickets.mail import outbox

FROM_THE_LIST = {"list": "results.account.lines", "label": "name", "value": "id"}
PICK = {"id": "line", "collect": "Which one?", "choose_from": FROM_THE_LIST}
THEN = {"id": "then", "say": "Restart it."}


def offer(phones, *names):
    phones.account["lines"] = [{"id": f"id-{n}", "name": name} for n, name in enumerate(names)]


def picked():
    return StepRecord.objects.exclude(options=[]).get().collected


def test_twenty_options_are_buttons_spelled_as_the_service_has_them(claude, phones, portal, url):
    names = ["iPhone", "ann@example.com", MARKUP, "10:30 100%41", *(f"Line {n}" for n in range(16))]
    offer(phones, *names)
    phones.add_runbook([PICK, THEN])
    claude.script(proposal())
    work()

    page = Page.open(portal, url)
    assert [each.get_text() for each in page.soup.select(".answers button")] == names
    assert not page.soup.select("main img, a[href*=evil]")
    page.press(MARKUP)
    work()

    assert (page.press("iPhone").status, picked()) == (409, "id-2")
    assert page.reload().soup.select(".from-customer .prose")[-1].get_text().strip() == MARKUP


@pytest.mark.parametrize("channel", ["portal", "api"])
def test_a_step_with_the_longest_id_can_be_answered(claude, phones, portal, url, ticket, api, channel):
    offer(phones, "Home", "Work")
    step_id = "->".join(["x" * 100, "y" * 100, "z" * 96])
    phones.add_runbook([PICK | {"id": "z" * 96}, THEN], key="inner")
    phones.add_runbook([{"id": "y" * 100, "call": "inner"}], key="middle")
    phones.add_runbook([{"id": "x" * 100, "call": "middle"}])
    claude.script(proposal())
    work()
    client, address = api(ticket.requester), f"/api/tickets/{ticket.pk}"

    pending = client.get(address).json()["pending"]
    if channel == "api":
        assert (
            client.post(f"{address}/answer", {"step": pending["step"], "answer": "work"}).status_code == 200
        )
    else:
        Page.open(portal, url).press("Work")

    assert pending == {
        "type": "answers",
        "step": step_id,
        "question": "Which one?",
        "answers": ["Home", "Work"],
    }
    assert picked() == "id-1"


def test_a_mail_lists_the_options_and_takes_one_that_the_model_cannot_see(
    claude, phones, article, customer, mailoutbox
):
    offer(phones, "ann@work.example", "ann@home.example")
    phones.edit("account", query={})  # A mail alone confirms nobody's identity.
    phones.add_runbook([PICK, THEN])
    pat = Customer(
        "mail", product=article.product, user=customer, browser=None, api=None, mailoutbox=mailoutbox
    )
    claude.script(proposal(), proposal(reading="answer", step_answer="[email]"))

    asked = pat.opens("My files do not sync.")
    told = pat.writes("ann@home.example")

    assert "- ann@work.example\n- ann@home.example" in asked[-1].replace("`", "")
    assert "Restart it." in told[-1] and picked() == "id-1"


@pytest.mark.parametrize(
    ("step", "written", "value"),
    [
        (PICK, "The iPhone 15, please", "id-1"),
        (PICK, "Camera upload", "id-2"),
        ({"schema": {"type": "number"}}, "About 1,500 of them.", 1500),
        ({"schema": {"type": "number"}}, "1.5 GB, thanks", 1.5),
        ({"schema": {"type": "boolean"}}, "Yes it is", True),
        ({"schema": {"type": "string", "pattern": "^A-[0-9]+$"}}, "It is A-123.", "A-123"),
        ({}, "Camera upload", "Camera upload"),
    ],
)
def test_the_local_reasoner_reads_a_value(phones, portal, url, ticket, step, written, value):
    ticket.product.articles.create(
        key="camera",
        title="Camera upload",
        body="Turn on camera upload.",
        problem_type="camera",
        status="validated",
    )
    offer(phones, "iPhone", "iPhone 15", "Camera upload")
    phones.add_runbook([{"id": "line", "collect": "Tell me which."} | step, THEN])
    work()

    Page.open(portal, url).press("Send", body=written)
    work()

    assert StepRecord.objects.get(step_id="line").collected == value
    assert steps_of(ticket)[-1] == ("then", "waiting")
    assert ticket.sessions.get().problems.count() == 1


def test_a_wait_is_not_shown_as_their_move(long_walk, portal, url):
    long_walk.start()
    assert "Waiting for you" in Page.open(portal, "/").text

    long_walk.pick().give("1")

    for page in (Page.open(portal, url), Page.open(portal, "/")):
        assert "We will carry on" in page.text and "Waiting for you" not in page.text
    progress = Page.open(portal, url).soup.select_one("#progress time")
    assert progress["datetime"] == StepRecord.objects.get(step_id="settle").due_at.isoformat()


@pytest.fixture
def all_they_get(portal, url, ticket, api, signed_in, admin, mailoutbox):
    """Their page, their API answers, their mails and their export, as one text."""

    def read():
        outbox.send_due()
        client, address = api(ticket.requester), f"/api/tickets/{ticket.pk}"
        answers = [client.get(address + part).text for part in ("", "/messages", "/events", "/session")]
        export = signed_in(admin).post(f"/desk/customers/{ticket.requester_id}/", {"action": "export"})
        data = ZipFile(io.BytesIO(export.getvalue())).read("data.json").decode()
        return "\n".join([portal.get(url).text, *answers, *(mail.body for mail in mailoutbox), data])

    return read


def test_they_never_see_a_condition_a_reason_an_input_or_an_options_value(
    long_walk, all_they_get, ticket, api
):
    long_walk.phones.account["id"] = "acct-91c4"
    body = {"line": "{arguments.line}", "gb": "{arguments.gb}", "account": "{results.account.id}"}
    long_walk.phones.edit("top_up", risk="medium", body=body)
    long_walk.start()
    seen = [all_they_get()]
    long_walk.pick().give("1.5")
    seen.append(all_they_get())
    allowed = api(ticket.requester).post(f"/api/tool-calls/{last_call().pk}/approve")
    work()
    let_days_pass(7)
    assert handed_off(ticket) == "runbook_hand_off"
    seen += [allowed.text, all_they_get()]

    assert long_walk.phones.top_ups == [{"line": HIDDEN_ID, "gb": 1.5, "account": "acct-91c4"}]
    assert allowed.json()["arguments"] == {"line": "555-0102", "gb": 1.5}
    assert 'line: "555-0102"' in seen[1]
    secrets = (HIDDEN_ID, CONDITION, REASON, "acct-91c4", "trusted", "suspect")
    assert [secret for secret in secrets if secret in "".join(seen)] == []
    exported = json.loads(seen[-1][seen[-1].rindex("\n{\n") :])["ai"]["sessions"][0]["runbooks"][0]["steps"]
    assert [step["answer"] for step in exported if step["answer"]] == ["555-0102", "1.5"]


def test_they_never_see_a_tools_error(claude, phones, all_they_get, ticket):
    phones.service.routes["/line"] = lambda request: Response(400, {"error": "shard-12 is full"})
    phones.add_runbook([*PICK_A_LINE, HOW_MUCH, ADD_DATA])
    claude.script(proposal())
    work()

    assert handed_off(ticket) == "tool_failed"
    assert last_call().error and last_call().error not in all_they_get()
    assert "shard-12" not in all_they_get()
