"""Only staff end a known issue, and its followers can open it and leave it."""

import pytest
from django.core.management import call_command
from pytest_django.asserts import assertContains, assertNotContains, assertRedirects

from support.errors import Conflict
from tests.agents.driving import handed_off, session_of
from tests.factories import TicketFactory
from tickets import actions
from tickets.mail.links import solved_url
from tickets.models import KNOWN_ISSUES, Follower, IssueOffer, Ticket

TITLE = "Uploads are slow"


@pytest.fixture
def issue(ticket, staff):
    actions.publish(ticket=ticket, actor=staff, title=TITLE)
    return ticket


@pytest.fixture
def linked(issue, outsider):
    linked = TicketFactory(product=issue.product, actor=outsider)
    IssueOffer.objects.update_or_create(ticket=linked, defaults={"issue": issue})
    actions.accept_issue(ticket=linked, actor=outsider, issue_id=issue.pk)
    return linked


def state(ticket):
    actions.tell_followers()
    ticket.refresh_from_db()
    return ticket.status, ticket.handoff_reason


@pytest.mark.parametrize("way", ["portal", "api", "mailed link"])
def test_its_own_customer_does_not_end_it(issue, linked, customer, staff, signed_in, api, client, way):
    def press():
        if way == "portal":
            return signed_in(customer).post(f"/tickets/{issue.pk}/", {"action": "solved"}, follow=True)
        if way == "api":
            return api(customer).post(f"/api/tickets/{issue.pk}/solved")
        return client.post(solved_url(issue), follow=True)

    assert [press().status_code, press().status_code] == [200, 200]

    assert (state(issue), state(linked)) == (("open", "solved_for_one"), ("waiting", "known_issue"))
    assert (Ticket.objects.get(KNOWN_ISSUES), session_of(issue).is_active) == (issue, False)
    assert issue.messages.filter(body__contains="keeps the ticket open").count() == 1
    actions.resolve(ticket=issue, actor=staff)
    assert state(linked) == ("resolved", "")


def test_the_ai_hands_off_a_fix_that_it_proved(issue, request):
    request.getfixturevalue("proven")

    assert handed_off(issue) == "solved_for_one"
    assert session_of(issue).evidence.after.call.verdict == "passed"
    call_command("audit")


def test_no_action_but_staffs_can_end_it(issue, linked):
    with pytest.raises(Conflict, match="Only staff"):
        actions.resolve_with_proof(ticket=issue, body="It is fixed.")

    assert state(linked) == ("waiting", "known_issue")


def test_it_does_not_end_with_an_issue_that_it_is_linked_to(issue, linked, staff):
    actions.publish(ticket=linked, actor=staff, title="Downloads are slow")

    actions.resolve(ticket=issue, actor=staff)

    assert state(linked) == ("open", "")


def test_a_follower_opens_what_is_public_of_it(issue, outsider, staff, signed_in):
    portal, page = signed_in(outsider), f"/issues/{issue.pk}/"
    assert portal.get(page).status_code == 404
    actions.add_note(ticket=issue, actor=staff, body="A grumbler")
    actions.follow(issue=issue, actor=outsider)

    assertContains(portal.get("/"), f'href="{page}"')
    assertContains(portal.get(page), TITLE)
    for private in (issue.subject, issue.requester.email, "tray icon", "grumbler"):
        assertNotContains(portal.get(page), private)
    assert portal.get(f"/tickets/{issue.pk}/").status_code == 404


def test_the_page_says_how_it_ended_and_drops_a_withdrawn_title(issue, outsider, staff, signed_in):
    portal, page = signed_in(outsider), f"/issues/{issue.pk}/"
    actions.follow(issue=issue, actor=outsider)
    actions.unpublish(ticket=issue, actor=staff)
    assertContains(portal.get(page), "no longer listed")
    assertNotContains(portal.get(page), TITLE)

    actions.publish(ticket=issue, actor=staff, title=TITLE)
    actions.follow(issue=issue, actor=outsider)
    actions.resolve(ticket=issue, actor=staff)
    assertContains(portal.get(page), "This issue is resolved")
    assertNotContains(portal.get(page), "Stop following")


def test_unfollowing_ends_the_mail_and_gives_a_linked_ticket_to_staff(issue, linked, admin, signed_in):
    actions.follow(issue=issue, actor=admin)
    portal = signed_in(linked.requester)
    assertContains(portal.get(f"/issues/{issue.pk}/"), f'href="/tickets/{linked.pk}/"')

    for _ in range(2):
        assertRedirects(portal.post(f"/issues/{issue.pk}/"), "/")

    assert (Follower.objects.get().customer, state(linked)) == (admin, ("open", "issue_unfollowed"))
    assert linked.events.get(kind="unlinked").actor == linked.requester
    said = linked.messages.count()
    actions.resolve(ticket=issue, actor=admin)
    assert (state(linked)[0], linked.messages.count()) == ("open", said)


def test_the_api_lists_and_unfollows(issue, outsider, customer, api):
    actions.follow(issue=issue, actor=outsider)
    theirs, url = api(outsider), f"/api/followed-issues/{issue.pk}"

    assert theirs.get("/api/followed-issues").json() == [
        {"id": issue.pk, "title": TITLE, "product_name": "Sync"}
    ]
    assert api(customer).get("/api/followed-issues").json() == []
    assert api(customer).delete(url).status_code == 204
    assert Follower.objects.count() == 1
    assert theirs.delete(url).status_code == 204
    assert theirs.get("/api/followed-issues").json() == []
