import csv
import io
from urllib.parse import urljoin

import pytest
from pytest_django.asserts import assertContains

from tests.factories import TicketFactory
from tickets import actions
from tickets.models import Rating
from tickets.records import spreadsheet


@pytest.fixture
def exported(signed_in, staff):
    desk = signed_in(staff)

    def read(address="/desk/export.csv?queue=all"):
        response = desk.get(address)
        assert response.streaming and response["Content-Disposition"].startswith("attachment")
        return response.getvalue().decode()

    return read


def rows(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def numbers(text):
    return [int(row["Number"]) for row in rows(text)]


def test_a_row_describes_its_ticket_for_excel_and_holds_no_note(exported, customer, product, staff):
    ticket = TicketFactory(actor=customer, product=product, subject='Größe, "同步" 😀')
    actions.take(ticket=ticket, actor=staff)
    actions.add_note(ticket=ticket, actor=staff, body="A grumbler")
    ticket.tags.create(name="vip")
    ticket.tags.create(name="billing")
    Rating.objects.create(ticket=ticket, score="good")

    text = exported()

    assert text.startswith("\ufeffNumber,Subject,") and "grumbler" not in text
    assert {
        "Subject": ticket.subject,
        "Customer": customer.email,
        "Assignee": staff.email,
        "Category": "",
        "Tags": "billing, vip",
        "Rating": "good",
        "Opened": f"{ticket.created_at:%Y-%m-%d %H:%M:%S}",
    }.items() <= rows(text)[0].items()


def test_formulas_stay_text_wherever_a_spreadsheet_splits_the_line(exported, customer, product):
    customer.name = "\t=1+1"
    customer.save()
    for subject in ["=1+1", "+1", "-1", "@SUM(A1)", "＝1", "a;=1+1;", 'a;"=1+1', "a - b"]:
        TicketFactory(actor=customer, product=product, subject=subject)

    text = exported()

    assert [row["Subject"] for row in rows(text)][:3] == ["a - b", "a;'\"=1+1", "a;'=1+1;"]
    for delimiter in ",;\t":
        cells = [cell.strip() for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
        assert [cell for cell in cells if cell.startswith(tuple("=+-@＝"))] == []


def test_the_export_is_every_page_of_the_list_that_links_to_it(
    exported, signed_in, staff, product, monkeypatch, django_assert_num_queries
):
    monkeypatch.setattr(spreadsheet, "CHUNK", 2)
    first, other, *rest = (
        TicketFactory(product=product, subject=name) for name in ["zebra", "x"] + ["zebra"] * 2
    )
    actions.take(ticket=other, actor=staff)
    first.followers.create(customer=other.requester, ticket=other)

    assertContains(signed_in(staff).get("/desk/?q=zebra&page=2"), 'href="export.csv?q=zebra"')
    assert numbers(exported("/desk/export.csv?q=zebra")) == [rest[1].pk, rest[0].pk, first.pk]
    assert numbers(exported("/desk/export.csv?queue=mine")) == [other.pk]
    assert numbers(exported(urljoin(f"/desk/tickets/{first.pk}/linked/", "export.csv"))) == [other.pk]
    assert numbers(exported("/desk/export.csv?q=okapi")) == []
    with django_assert_num_queries(1 + 2 * 2):
        list(spreadsheet.stream(product.tickets.all()))


def test_only_the_team_exports(client, signed_in, ticket, staff):
    assert client.get("/desk/export.csv").status_code == 302
    assert signed_in(ticket.requester).get("/desk/export.csv").status_code == 404
    assert signed_in(staff).get("/desk/export.csv?queue=nothing").status_code == 404
