"""What staff are shown of each kind of step."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from agents.models import StepRecord
from tests.agents.driving import proposal, session_of, work
from tests.agents.insights.history import Page as InsightsPage
from tests.agents.insights.history import words
from tests.agents.long_walk import HIDDEN_ID, REASON
from tests.factories import TicketFactory
from tests.pages import Page
from tickets import actions


def trail(page):
    return [words(each) for each in page.soup.select(".panel .trail > li")]


def test_each_kind_of_step_reads_plainly(long_walk, ticket, signed_in, staff):
    long_walk.to_the_end()

    page = Page.open(signed_in(staff), ticket.get_absolute_url())

    due_at = StepRecord.objects.get(step_id="settle").due_at
    call, each, picked, *rest = trail(page)
    assert call == "Go through the runbook “Not syncing”, version 1 Started"
    assert each == "In pick Run line for each of results.account.lines Done 2 of 2"
    assert picked.startswith("In pick Which number? Picked 555-0102") and f'id: "{HIDDEN_ID}"' in picked
    assert rest == [
        "If steps.line.active True",
        "How many GB for 555-0102? Given 1.5 1 answer did not fit",
        "Run top_up Done",
        f"Wait 7 days, until {due_at:%b} {due_at.day}, {due_at:%H:%M:%S} UTC Done",
        "Hand off to staff Done",
    ]
    assert REASON in page.text


def test_a_brace_that_is_text_has_no_backslash(claude, sync, ticket, signed_in, staff):
    sync.add_runbook([{"id": "type", "say": r"Type \{today} there."}])
    claude.script(proposal())
    work()

    assert trail(Page.open(signed_in(staff), ticket.get_absolute_url())) == ["Type {today} there. Waiting"]


def test_a_walk_that_goes_on_inside_a_called_runbook_costs_no_more_queries(
    long_walk, claude, ticket, signed_in, staff
):
    long_walk.start()
    long_walk.phones.add_runbook([{"id": "who", "tool": "account"}, {"id": "restart", "say": "Restart."}])
    claude.script(proposal())
    plain, desk = TicketFactory(product=ticket.product), signed_in(staff)
    work()
    actions.take(ticket=ticket, actor=staff)
    claude.script(proposal())
    actions.hand_back(ticket=ticket, actor=staff)
    work()

    def queries_for(each):
        desk.get(each.get_absolute_url())
        with CaptureQueriesContext(connection) as queries:
            desk.get(each.get_absolute_url())
        return len(queries)

    assert "In pick Which number? Waiting" in trail(Page.open(desk, ticket.get_absolute_url()))
    assert queries_for(ticket) == queries_for(plain)


def test_the_api_and_the_hand_off_give_each_steps_kind_value_and_runbook(long_walk, ticket, api, staff):
    long_walk.to_the_end()

    session = api(staff).get(f"/api/tickets/{ticket.pk}/session").json()

    steps = {step["id"]: step for step in session["steps"]}
    assert [step["kind"] for step in steps.values()] == [
        *["call", "tool", "collect", "if", "collect", "tool", "wait", "hand_off"]
    ]
    assert [step["called_runbook"] for step in steps.values()] == ["", "pick", "pick", "", "", "", "", ""]
    assert (steps["basics->line"]["value"]["id"], steps["amount"]["value"]) == (HIDDEN_ID, 1.5)
    assert steps["settle"]["due_at"] and len(steps["basics->lines"]["item_calls"]) == 2
    listed = session_of(ticket).escalation.summary["steps"]
    assert [step["answer"] for step in listed if step["answer"]] == ["555-0102", "yes", "1.5"]
    assert [step["id"] for step in listed if step["due_at"]] == ["settle"]
    schema = api(staff).get("/api/schema?format=json").json()["components"]["schemas"]["Step"]
    assert schema["properties"].keys() == steps["amount"].keys()


def test_insights_count_a_called_runbooks_steps_and_lose_nobody_to_a_hand_off_step(
    long_walk, claude, ticket, signed_in, admin
):
    long_walk.to_the_end()
    claude.script(proposal())
    other = TicketFactory(product=ticket.product)
    work()
    actions.request_person(ticket=other, actor=other.requester)

    page = InsightsPage(signed_in(admin), {})

    table = page.table("Where runbooks")
    assert list(table)[:4] == ["basics", "basics->lines", "basics->line", "trusted"]
    assert (table["basics->line"], table["suspect"]) == ([*"2000010001"], [*"1000001000"])
    assert "1 of 2 lost, most at basics->line" in page.text
    assert "The runbook sends it to a person" in page.text
