"""Admin's Delete is an erasure."""

import pytest
from django.contrib.admin.models import LogEntry

from agents.models import SavedCase
from agents.runner.kill_switch import set_kill_switch
from support.models import User
from tests.admin_pages import Page
from tests.agents.desk.test_customer_data import EMAIL, MARKER, places_with_the_marker
from tests.factories import TicketFactory, UserFactory
from tickets import actions
from tickets.models import Erasure, IncomingMail, OutgoingMail

USERS = "/admin/support/user/"


def delete_one(client, user):
    return client.post(f"{USERS}{user.pk}/delete/", {"post": "yes"})


def delete_selected(client, *users):
    chosen = [user.pk for user in users]
    return client.post(USERS, {"action": "delete_selected", "_selected_action": chosen, "post": "yes"})


@pytest.mark.parametrize("delete", [delete_one, delete_selected])
@pytest.mark.parametrize("role", ["customer", "admin"])
def test_deleting_a_user_leaves_no_trace(signed_in, admin, product, delete, role):
    user, pages = UserFactory(email=EMAIL, name=f"Ann {MARKER}", role=role), signed_in(admin)
    Page(pages, f"{USERS}{user.pk}/change/").post(name=f"Anna {MARKER}")
    LogEntry.objects.create(user=admin, action_flag=2, change_message=f"Tried it for {EMAIL}.")
    OutgoingMail.objects.create(recipient=user, subject="Waiting", body=f"Hello {MARKER}")
    IncomingMail.objects.create(product=product, sender=EMAIL)
    for text in (f"It fails. Yours, ann\n{MARKER}", f"Write to {EMAIL}", "Ann Other cannot sync."):
        SavedCase.objects.create(product=product, text=text)
    if user.on_team:
        set_kill_switch(on=False, reason="", by=EMAIL, actor=user)
        ticket = TicketFactory(product=product)
        for assignee in (user, admin):
            actions.assign(ticket=ticket, actor=admin, assignee=assignee)

    assert delete(pages, user).status_code == 302

    assert places_with_the_marker(list) == set()
    assert SavedCase.objects.get().text == "Ann Other cannot sync."
    assert list(Erasure.objects.values_list("customer_number", "actor")) == [(user.pk, admin.pk)]


def test_a_selection_with_oneself_or_someone_with_tickets_is_kept_whole(signed_in, admin, customer, outsider):
    TicketFactory(actor=outsider)

    answers = [delete_selected(signed_in(admin), customer, other).status_code for other in (admin, outsider)]

    assert answers == [403, 200]
    assert User.objects.count() == 3
