import pytest
from pytest_django.asserts import assertContains, assertNotContains

from agents.diagnosis.drafts import actions as drafts
from agents.models import Diagnosis, Mark
from tests.agents.driving import proposal, work
from tests.agents.records import record_a_turn
from tests.factories import ArticleFactory, TicketFactory
from tickets import actions


@pytest.fixture
def diagnosis(ticket):
    return record_a_turn(ticket.sessions.get())


@pytest.fixture
def desk(signed_in, staff):
    return signed_in(staff)


def press(client, diagnosis, said, *, seen=0, ticket=None):
    form = {
        "action": f"mark:{diagnosis.pk}:{seen}:{said}",
        "seen": 0,
        "body": "Half a reply",
        "mode": "reply",
    }
    return client.post((ticket or diagnosis.session.ticket).get_absolute_url(), form, follow=True)


def marks():
    return list(Mark.objects.values_list("verdict", "article__key", "actor"))


def test_a_mark_is_made_changed_and_taken_off_on_record_and_keeps_the_reply(desk, staff, ticket, diagnosis):
    other = ArticleFactory(product=ticket.product, key="quota", title="<b>Full</b>")
    ticket.refresh_from_db()
    before = ticket.updated_at, ticket.status, ticket.handler
    assertContains(desk.get(ticket.get_absolute_url()), f'value="mark:{diagnosis.pk}:0:right"')

    for said, stored, shown in [
        ("right", [("right", None, staff.pk)], "Marked by"),
        ("right", [("right", None, staff.pk)], "Marked by"),
        ("wrong", [("wrong", None, staff.pk)], "Name the right article"),
        (other.pk, [("wrong", "quota", staff.pk)], "Right article: &lt;b&gt;Full"),
        ("none_fits", [("none_fits", None, staff.pk)], "No article fits"),
        ("clear", [], "Was this right?"),
    ]:
        page = press(desk, diagnosis, said)
        assert marks() == stored
        assertContains(page, shown)
        assertContains(page, "Half a reply</textarea>")

    assert [str(event).removeprefix(f"{staff} ") for event in ticket.events.filter(actor=staff)] == [
        "marked the diagnosis sync_paused (80%) as right",
        "marked the diagnosis sync_paused (80%) as wrong",
        "marked the diagnosis sync_paused (80%) as wrong, and the right article is “<b>Full</b>”",
        "marked the diagnosis sync_paused (80%) as wrong, and no article fits",
        "took the mark off the diagnosis sync_paused (80%)",
    ]
    ticket.refresh_from_db()
    assert (ticket.updated_at, ticket.status, ticket.handler) == before


def test_a_draft_s_diagnosis_is_marked_too_and_naming_what_it_cited_means_right(
    desk, staff, ticket, article, claude
):
    actions.take(ticket=ticket, actor=staff)
    drafts.request(ticket=ticket, actor=staff)
    claude.script(proposal())
    work()
    diagnosis = Diagnosis.objects.get()

    assertContains(press(desk, diagnosis, article.pk), f"Marked by {staff}")
    assert marks() == [("right", None, staff.pk)]
    assert diagnosis.session.suggestion.is_pending


def test_a_stale_page_does_not_undo_a_colleague_s_mark(desk, signed_in, staff, admin, diagnosis):
    press(signed_in(admin), diagnosis, "wrong")

    for said in ("right", "clear"):
        assertContains(press(desk, diagnosis, said), "Since you loaded this page", status_code=409)
    assert marks() == [("wrong", None, admin.pk)]

    press(desk, diagnosis, "right", seen=Mark.objects.get().event_id)
    assert marks() == [("right", None, staff.pk)]


def test_bad_marks_are_refused(desk, signed_in, customer, ticket, diagnosis):
    foreign, outdated = ArticleFactory(), ArticleFactory(product=ticket.product, status="outdated")

    for said in (foreign.pk, outdated.pk, "maybe", "", "9" * 30):
        assertContains(press(desk, diagnosis, said), "Half a reply</textarea>", status_code=400)
    assert press(desk, diagnosis, "right", ticket=TicketFactory()).status_code == 404
    portal = signed_in(customer).post(f"/tickets/{ticket.pk}/", {"action": f"mark:{diagnosis.pk}:0:right"})
    assert portal.status_code == 403
    assert marks() == []


def test_the_choices_are_the_retrieved_articles_first_and_any_other_by_search(
    desk, signed_in, customer, ticket, diagnosis
):
    for key in ("apples", "zebras", "old zebras"):
        status = "outdated" if "old" in key else "validated"
        ArticleFactory(product=ticket.product, key=key, title=f"About {key}", status=status)
    ArticleFactory(title="Foreign zebras")
    Diagnosis.objects.update(retrieved=["sync_paused", "zebras"])
    url = f"/desk/tickets/{ticket.pk}/diagnoses/{diagnosis.pk}/"

    def found(words):
        return [article.title for article in desk.get(url, {"q": words}).context["articles"]]

    assert found("") == ["About zebras", "About apples"]
    assert found("ZEBRA about") == ["About zebras"]
    assertContains(desk.get(url, {"q": "%"}), "No other validated article")
    assert signed_in(customer).get(url).status_code == 404
    press(desk, diagnosis, "wrong")
    assertNotContains(signed_in(customer).get(f"/tickets/{ticket.pk}/"), "marked")
