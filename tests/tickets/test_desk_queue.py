import re

import pytest
from django.utils.html import escape
from pytest_django.asserts import assertContains, assertNotContains, assertRedirects

from tests.factories import TicketFactory, UserFactory
from tickets import actions, pages, queues
from tickets.desk import sidebar
from tickets.models import HandoffReason, Priority, Ticket


@pytest.fixture
def desk(signed_in, staff):
    return signed_in(staff)


def handed_off(**fields):
    ticket = TicketFactory(**fields)
    actions.request_person(ticket=ticket, actor=ticket.requester)
    return ticket


def listed(desk, **query):
    return desk.get("/desk/", query).context["page"].tickets


def ticks(desk):
    return [f"{ticket.pk}:{ticket.seen}" for ticket in listed(desk)]


def test_customers_have_no_desk(client, signed_in, customer):
    own = TicketFactory(actor=customer)
    for url in ("/desk/", "/desk/tickets/new/", own.get_absolute_url()):
        assert signed_in(customer).get(url).status_code == 404
        assert signed_in(customer).post(url, {"action": "close", "seen": 0}).status_code == 404
        assertRedirects(client.get(url), f"/accounts/login/code/?next={url}")


def test_each_queue_holds_its_tickets(desk, staff):
    with_ai, unowned, mine, done = TicketFactory(), handed_off(), handed_off(), handed_off()
    actions.take(ticket=mine, actor=staff)
    actions.reply(ticket=mine, actor=staff, body="Try now")
    actions.resolve(ticket=done, actor=staff)
    expected = {
        "needs-person": [unowned],
        "approvals": [],
        "mine": [mine],
        "unassigned": [unowned],
        "ai": [with_ai],
        "waiting": [mine],
        "all": [done, mine, unowned, with_ai],
        "spam": [],
    }
    assert {key: listed(desk, queue=key) for key in queues.QUEUES} == expected
    assert [size for _, _, size in sidebar.overview(staff).sizes] == ["1", "0", "1", "1", "1", "1", "4"]


def test_urgent_comes_first_then_oldest_with_what_staff_need(desk, staff, product):
    old, new, urgent = handed_off(), handed_off(), handed_off(product=product)
    actions.set_priority(ticket=urgent, actor=staff, priority=Priority.URGENT)
    assert listed(desk) == [urgent, old, new]
    for part in ("Urgent", ">Sync<", "Customer asked for a person", ">now<"):
        assertContains(desk.get("/desk/"), part)


def test_an_empty_queue_says_what_to_do(desk):
    for key, queue in queues.QUEUES.items():
        assertContains(desk.get("/desk/", {"queue": key}), escape(queue.when_empty))
    assertContains(desk.get("/desk/", {"q": "zebra"}), "No ticket matches")


def test_search_covers_every_queue_and_is_kept_when_paging(desk, monkeypatch):
    monkeypatch.setattr(pages, "PAGE_SIZE", 1)
    first, second = TicketFactory(body="A zebra"), TicketFactory(subject="Zebras")
    TicketFactory()
    assertContains(desk.get("/desk/?q=zebra"), "?q=zebra&amp;page=2")
    assert listed(desk, q="zebra") + listed(desk, q="zebra", page=2) == [second, first]
    assertNotContains(desk.get("/desk/?q=zebra&page=2"), "page=3")


@pytest.mark.parametrize("query", ["queue=nonsense", "page=0", "page=-1", "page=x", "page=" + "9" * 30])
def test_a_nonsense_address_is_not_found(desk, query):
    assert desk.get(f"/desk/?{query}").status_code == 404


def test_counting_stops_at_the_cap(staff, ticket):
    like = {"product": ticket.product, "requester": ticket.requester, "identity_confirmed": True}
    Ticket.objects.bulk_create(Ticket(**like) for _ in range(sidebar.MOST_COUNTED + 1))
    assert sidebar.overview(staff).sizes[-1] == ("all", "All", "999+")


def test_a_poll_brings_only_news(desk):
    poll = {"version": desk.get("/desk/").context["version"]}
    assert desk.get("/desk/", poll).status_code == 204
    handed_off(subject="Just in")
    assertContains(desk.get("/desk/", poll), "Just in")


def test_queries_do_not_grow_with_the_queue(desk, teammate, settings, django_assert_max_num_queries):
    settings.REASONER, settings.ANTHROPIC_API_KEY = "claude", "unused"  # the banners' costliest case
    for _ in range(10):
        ticket = TicketFactory()
        actions.take(ticket=ticket, actor=teammate)
        actions.add_tags(ticket=ticket, actor=teammate, names="billing, vip")
    with django_assert_max_num_queries(8):
        page = desk.get("/desk/?queue=needs-person&tag=vip")
    assertContains(page, ">Toni</div>", count=10)
    assertContains(page, '?tag=billing" dir="auto">billing<', count=10)


def test_handing_back_in_bulk_skips_what_a_colleague_has_taken_since(desk, teammate):
    free, taken = TicketFactory.create_batch(2, for_staff=HandoffReason.MAIL_LOOP)
    ticked = ticks(desk)
    actions.take(ticket=taken, actor=teammate)
    response = desk.post("/desk/", {"ticket": ticked}, follow=True)
    assertContains(response, "Handed 1 ticket back")
    assertContains(response, f"#{taken.pk} was not handed back. Since you loaded this page, Toni")
    assert list(Ticket.objects.filter(handler="ai")) == [free]
    assert desk.post("/desk/", {"ticket": ticked[1]}).status_code == 409


def test_select_all_assigns_the_pages_unfinished_tickets_with_no_script(desk, staff, teammate):
    with_ai, with_team, done = TicketFactory(), handed_off(), handed_off()
    actions.resolve(ticket=done, actor=staff)

    def press(action):
        every = re.search(r'id="select-all"[^>]* value="([^"]*)"', desk.get("/desk/?queue=all").text)[1]
        return desk.post("/desk/?queue=all", {"ticket": every, "action": action}, follow=True)

    assertContains(press(f"assign:{teammate.pk}"), "Assigned 2 tickets.")
    assert set(Ticket.objects.filter(assignee=teammate, handler="human")) == {with_ai, with_team}
    assertContains(press("unassign"), "Unassigned 2 tickets.")
    assert not Ticket.objects.exclude(assignee=None).exists()


def test_resolving_in_bulk_names_each_ticket_that_it_left_and_why(desk, staff):
    quiet, *answered, closed = (handed_off() for _ in range(4))
    ticked = [*ticks(desk), f"{closed.pk + 1}:0"]
    for ticket in answered:
        actions.reply(ticket=ticket, actor=UserFactory(role="staff", name="Kim"), body="Which version?")
    actions.close(ticket=closed, actor=staff)

    page = desk.post("/desk/", {"ticket": ticked, "action": "resolve"}, follow=True)

    for line in (
        "Resolved 1 ticket.",
        f"#{answered[0].pk}, #{answered[1].pk} were not resolved. Since you loaded this page, Kim replied.",
        f"#{closed.pk} was not resolved. This ticket is closed.",
        f"#{closed.pk + 1} was not resolved. There is no such ticket",
    ):
        assertContains(page, line)
    assert list(Ticket.objects.filter(status="resolved")) == [quiet]


def test_a_bad_bulk_post_is_refused(desk, customer):
    ticket = handed_off()
    for form, reason in [
        ({"ticket": []}, "Tick the tickets"),
        ({"ticket": "x"}, "incomplete"),
        ({"ticket": [f"{n}:0" for n in range(51)]}, "The limit is 50 tickets"),
        ({"action": "close"}, "not something you can do to several"),
        ({"action": f"assign:{customer.pk}"}, "is not on the team"),
    ]:
        assertContains(desk.post("/desk/", {"ticket": ticks(desk)} | form), reason, status_code=400)
    assert Ticket.objects.get(status="open", assignee=None) == ticket


def test_opening_a_ticket_for_a_caller(desk, product):
    fields = {"product": product.pk, "subject": "By phone", "body": "It is slow"}
    assertContains(desk.post("/desk/tickets/new/", fields), "It is slow", status_code=400)
    response = desk.post("/desk/tickets/new/", fields | {"caller_email": "Pat@example.com"}, follow=True)
    assertContains(response, "Identity not confirmed")
    assertContains(response, "written down by Sam")
    ticket = Ticket.objects.get()
    assert (ticket.requester.email, ticket.handler) == ("pat@example.com", "human")
