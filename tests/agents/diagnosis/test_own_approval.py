"""Nobody approves an action on their own ticket."""

import pytest

from tests.agents.driving import work
from tests.agents.fixing import last_call, using
from tests.factories import TicketFactory, UserFactory


@pytest.fixture(params=["staff", "admin"])
def requester(request, db):
    return UserFactory(role=request.param, name="Robin", approves_tool_calls=True)


@pytest.fixture
def call(claude, article, sync, requester, approver):
    sync.add_relink("high")
    TicketFactory(product=article.product, actor=requester)
    claude.script(using())
    work()
    return last_call()


def test_no_route_lets_an_approver_approve_on_their_own_ticket(call, requester, signed_in, api, service):
    pages, press = signed_in(requester), {"action": f"approve:{call.pk}", "seen": 0}

    answers = [
        pages.post("/desk/approvals/", press),
        pages.post(call.session.ticket.get_absolute_url(), press),
        api(requester).post(f"/api/tool-calls/{call.pk}/approve"),
    ]
    pages.post(f"/tickets/{call.session.ticket_id}/", press)
    work()

    assert [answer.status_code for answer in answers] == [403] * 3
    assert "your own ticket" in answers[-1].text
    assert (last_call().status, service.requests) == ("awaiting_approval", [])


def test_the_page_names_a_colleague_who_can(call, requester, approver, signed_in, service):
    page = signed_in(requester).get("/desk/approvals/").text
    assert (f"approve:{call.pk}" in page, "Ask Ash." in page) == (False, True)

    signed_in(approver).post("/desk/approvals/", {"action": f"approve:{call.pk}"})
    work()
    assert len(service.requests) == 1
