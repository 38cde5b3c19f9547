from pytest_django.asserts import assertContains, assertNotContains

from support.models import User
from tests.factories import ProductFactory
from tests.tickets.tabs import Tab
from tickets.desk import saved_replies
from tickets.models import SavedReply


def test_with_no_script_a_saved_reply_joins_the_draft_and_nothing_is_sent(signed_in, staff, ticket):
    saved = SavedReply.objects.create(title="Ask for logs", body="Please send the {product.name} log.")
    tab = Tab(signed_in(staff), ticket)
    assertContains(tab.page, 'value="saved"')

    assertContains(tab.press("saved", body="Sorry!"), f'value="saved:{saved.pk}"')
    assertContains(tab.page, "Sorry!</textarea>")
    tab.press(f"saved:{saved.pk}", body="Sorry! ", mode="note")

    assertContains(tab.page, "Sorry!\n\nPlease send the Sync log.</textarea>")
    assertContains(tab.page, 'value="note" checked')
    assert (ticket.messages.count(), ticket.handler) == (1, "ai")


def test_the_menu_has_this_products_replies_and_the_general_ones(signed_in, staff, customer, ticket):
    desk, menu = signed_in(staff), f"{ticket.get_absolute_url()}saved-replies/"
    assertContains(desk.get(menu), "There are no saved replies")
    SavedReply.objects.create(title="General", body='"><b>')
    SavedReply.objects.create(title="Ours", body="B", product=ticket.product)
    theirs = SavedReply.objects.create(title="Theirs", body="C", product=ProductFactory())

    page = desk.get(menu)

    assert [saved.title for saved, _ in page.context["offered"]] == ["General", "Ours"]
    assertNotContains(page, "<b>")
    assertContains(Tab(desk, ticket).press(f"saved:{theirs.pk}", body="Kept"), "Kept</", status_code=409)
    assert signed_in(customer).get(menu).status_code == 404


def test_placeholders_are_filled_once_as_plain_text(ticket, staff):
    def fill(text, by=staff):
        return saved_replies.fill(text, ticket=ticket, staff=by)

    assert fill("Hi {customer.name}. {staff.name}", by=User(email="x@example.com")) == "Hi there. Our team"
    ticket.requester.name, ticket.subject = "Pat Lee", "{staff.name} [win](x)"
    assert fill("{customer.first_name}, {customer.name}, #{ticket.number}") == f"Pat, Pat Lee, #{ticket.pk}"
    assert fill("{ticket.subject} {staff.name}") == "`{staff.name} [win](x)` Sam"
    untouched = '{{ user.password }} {% debug %} {0} {"a": 1} {ticket.__class__} %s'
    assert fill(untouched) == untouched


def test_admin_keeps_a_history_and_refuses_a_misspelt_placeholder(signed_in, admin, staff):
    browser, pages = signed_in(admin), "/admin/tickets/savedreply/"
    refused = browser.post(f"{pages}add/", {"title": "Hello", "body": "Hi {customer.nmae}"})
    assertContains(refused, "There is no placeholder {customer.nmae}")

    browser.post(f"{pages}add/", {"title": "Hello", "body": "Hi {customer.name}"})
    saved = SavedReply.objects.get()
    browser.post(f"{pages}{saved.pk}/change/", {"title": "Hello", "body": "Hello"})

    history = saved.history.values_list("body", "history_user")
    assert list(history) == [("Hello", admin.pk), ("Hi {customer.name}", admin.pk)]
    assert signed_in(staff).get(pages).status_code == 302
