import pytest
from pytest_django.asserts import assertContains, assertNotContains

from agents.duplicates import ranking
from agents.duplicates.search import find_duplicates, link
from knowledge import embedding
from knowledge.embedding import get_embedder
from support import limits
from support.errors import Refused
from tests.factories import TicketFactory
from tests.needs import missing
from tickets import actions

SECRET = "Project Nightjar's merger spreadsheet will not open"
TITLES = ["PDF export fails with error 500", "Card payments are being declined", "Uploads are slow"]


@pytest.fixture(params=["bm25", "hybrid"])
def either_ranking(request, monkeypatch):
    model = None
    if request.param == "hybrid":
        model = get_embedder() or missing("The embedding model cannot be downloaded here.")
    monkeypatch.setattr(embedding, "get_embedder", lambda: model)


@pytest.fixture
def publish(product, staff):
    def published(title, **fields):
        issue = TicketFactory(**{"product": product, "subject": SECRET, "body": SECRET} | fields)
        actions.publish(ticket=issue, actor=staff, title=title)
        return issue

    return published


@pytest.fixture
def find(product, customer):
    return lambda text: find_duplicates(product=product, customer=customer, text=text)


def likely(found):
    return [each.title for each in found if each.is_likely]


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_paraphrase_is_likely_and_another_problem_is_not(either_ranking, publish, find, count):
    for title in TITLES[:count]:
        publish(title)

    assert likely(find("Exporting my report to PDF gives a server error")) == [TITLES[0]]
    assert likely(find("How do I change the address on my account?")) == []
    assert likely(find("hi")) == []


def test_two_reports_of_one_problem_are_both_likely(either_ranking, publish, find, product, customer):
    issue = publish("Files are not syncing")
    own = TicketFactory(actor=customer, product=product)

    found = find("My files are not syncing and the icon is grey")

    assert {(each.ticket_id, each.is_own, each.is_likely) for each in found} == {
        (own.pk, True, True),
        (issue.pk, False, True),
    }


def test_the_words_behind_a_known_issue_do_not_move_its_score(either_ranking, publish, find):
    publish("A spreadsheet is slow")
    publish("A spreadsheet is slow", subject="Something else", body="Nothing alike")

    first, second = find(SECRET)

    assert (first.title, first.score) == (second.title, second.score)


def test_only_own_unfinished_tickets_and_live_issues_of_the_product_count(
    publish, find, product, customer, staff
):
    TicketFactory(product=product)
    TicketFactory(actor=customer)
    actions.resolve(ticket=TicketFactory(actor=customer, product=product), actor=staff)
    actions.resolve(ticket=publish("Files stopped syncing"), actor=staff)
    actions.unpublish(ticket=publish("Files stopped syncing"), actor=staff)
    actions.publish(ticket=TicketFactory(), actor=staff, title="Files stopped syncing")
    own = TicketFactory(actor=customer, product=product)
    actions.add_note(ticket=own, actor=staff, body=SECRET)

    assert [each.ticket_id for each in find("My files stopped syncing")] == [own.pk]
    assert find(SECRET) == []


def test_a_text_is_embedded_once(embedding_model, publish, find):
    for title in TITLES:
        publish(title)
    find("The first question")
    embedded = ranking.vector_of.cache_info().misses

    find("A question that nobody has asked before")

    assert ranking.vector_of.cache_info().misses == embedded + 1


@pytest.mark.parametrize("size", [10, limits.MESSAGE_CHARACTERS + 10])
def test_linking_to_an_own_ticket_adds_all_of_the_text(product, customer, size):
    own = TicketFactory(actor=customer, product=product)

    link(customer=customer, ticket_id=own.pk, text="x" * size)

    assert "".join(message.body for message in own.messages.filter(author=customer)[1:]) == "x" * size


def test_linking_to_an_issue_follows_it_once_and_adds_nothing_to_its_thread(publish, customer):
    issue = publish(TITLES[0])

    for _ in range(2):
        link(customer=customer, ticket_id=issue.pk, text="Me too")

    assert (issue.followers.get().customer, issue.messages.count()) == (customer, 1)


def test_what_has_ended_or_was_never_published_cannot_be_linked(publish, product, customer, staff):
    own, resolved, withdrawn = TicketFactory(actor=customer, product=product), publish("A"), publish("B")
    actions.close(ticket=own, actor=staff)
    actions.resolve(ticket=resolved, actor=staff)
    actions.unpublish(ticket=withdrawn, actor=staff)

    for ticket_id in (own.pk, resolved.pk, withdrawn.pk, TicketFactory(product=product).pk, 0):
        with pytest.raises(Refused, match="has since been"):
            link(customer=customer, ticket_id=ticket_id, text="Me too")


def test_staff_alone_see_likely_duplicates_from_any_customer(signed_in, product, customer, staff):
    ticket = TicketFactory(actor=customer, product=product)
    TicketFactory(product=product, subject="Files stopped <b>syncing")
    TicketFactory(product=product, subject="Charged twice", body="Please refund one payment.")
    TicketFactory(subject="Files stopped syncing elsewhere")
    url = f"{ticket.get_absolute_url()}duplicates/"
    desk = signed_in(staff)

    assertContains(desk.get(ticket.get_absolute_url()), f'<a href="{url}">')
    page = desk.get(url)

    assertContains(page, "Files stopped &lt;b&gt;syncing")
    for absent in ("Charged twice", "elsewhere", ticket.subject):
        assertNotContains(page, absent)
    assert signed_in(customer).get(url).status_code == 404
