import pytest
from pytest_django.asserts import assertContains, assertNotContains

from support.errors import Forbidden
from tests.factories import TicketFactory
from tests.tickets.tabs import Tab
from tickets import actions


@pytest.fixture
def tab(signed_in, staff, ticket):
    return Tab(signed_in(staff), ticket)


def names(ticket):
    return sorted(tag.name for tag in ticket.tags.all())


def test_tags_are_added_and_removed_once_with_events_and_leave_the_ai_at_work(tab, ticket):
    tab.press("tag", tag=" VIP ,Plan:  Büro,, vip", body="Half a reply")
    assertContains(tab.page, "Half a reply</textarea>")
    assertContains(tab.press("tag", tag="vip"), "Sam added the tag vip", count=1)
    assert names(ticket) == ["plan: büro", "vip"]

    assertContains(tab.page, 'value="untag:plan: büro"')
    tab.press("untag:plan: büro")
    assertContains(tab.press("untag:plan: büro"), "Sam removed the tag plan: büro", count=1)
    assert (names(ticket), ticket.handler) == (["vip"], "ai")


def test_a_bad_tag_is_explained_and_none_beside_it_is_stored(tab, ticket):
    for typed, reason in [
        (" , ", "Type a tag first"),
        ("fine, " + "x" * 41, "the limit is 40"),
        ("fine, a\0b", "NUL"),
        (",".join(map(str, range(21))), "The limit is 20 tags"),
    ]:
        for part in (reason, f'name="tag" value="{typed}"'):
            assertContains(tab.press("tag", tag=typed), part, status_code=400)
    assertContains(tab.press("untag:\0"), "NUL", status_code=400)
    assert names(ticket) == []


def test_a_stale_page_undoes_no_colleagues_tagging(tab, ticket, teammate):
    tab.press("tag", tag="vip")
    actions.remove_tag(ticket=ticket, actor=teammate, name="vip")
    assertContains(tab.press("tag", tag="vip"), "Toni removed the tag vip", status_code=409)
    actions.add_tags(ticket=ticket, actor=teammate, names="vip")
    assertContains(tab.press("untag:vip"), "Toni added the tag vip", status_code=409)
    assert names(ticket) == ["vip"]


def test_a_tag_narrows_a_queue_or_a_search_and_stays_text(signed_in, staff, ticket):
    desk, other, odd = signed_in(staff), TicketFactory(subject="Zebra"), "<b>&q=#"
    version = desk.get("/desk/?queue=all").context["version"]
    actions.add_tags(ticket=ticket, actor=staff, names=f"vip, {odd}")
    actions.add_tags(ticket=other, actor=staff, names="vip")
    update = desk.get("/desk/", {"queue": "all", "version": version})
    assertContains(update, '?tag=%3Cb%3E%26q%3D%23" dir="auto">&lt;b&gt;&amp;q=#<')
    actions.take(ticket=ticket, actor=staff)

    for query, expected in [
        ({"tag": "VIP"}, [other, ticket]),
        ({"tag": odd}, [ticket]),
        ({"tag": "vip", "queue": "mine"}, [ticket]),
        ({"tag": "vip", "q": "zebra"}, [other]),
        ({"tag": "vi"}, []),
    ]:
        page = desk.get("/desk/", query)
        assert (page.context["page"].tickets, page.context["overview"].tags) == (expected, [odd, "vip"])
        assertNotContains(page, "<b>")
    assertContains(page, "No ticket here has the tag “vi”")


def test_a_customer_can_neither_see_nor_set_a_tag(signed_in, api, staff, customer, ticket):
    portal, url, before = signed_in(customer), f"/tickets/{ticket.pk}/", ticket.updated_at
    version = portal.get(url).context["version"]
    actions.add_tags(ticket=ticket, actor=staff, names="time waster")

    assert (portal.get(url, {"version": version}).status_code, ticket.updated_at) == (204, before)
    for page in (portal.get(url), portal.get("/"), api(customer).get(f"/api/tickets/{ticket.pk}")):
        assertNotContains(page, "waster")
    assert api(customer).get("/api/tickets", {"q": "waster"}).json()["results"] == []
    with pytest.raises(Forbidden):
        actions.add_tags(ticket=ticket, actor=customer, names="vip")
    with pytest.raises(Forbidden):
        actions.remove_tag(ticket=ticket, actor=customer, name="time waster")
