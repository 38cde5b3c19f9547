import re
from smtplib import SMTPServerDisconnected
from unittest import mock

import pytest
from django.contrib.auth import get_user
from pytest_django.asserts import assertContains, assertRedirects

from support.models import Role, User
from tests.factories import TicketFactory, UserFactory

pytestmark = pytest.mark.django_db

ASK = "/accounts/login/code/"
CONFIRM = "/accounts/login/code/confirm/"


def code_in(mail):
    return re.search(r"^[A-Z0-9-]{6,}$", mail.body, re.MULTILINE)[0]


def test_a_new_customer_signs_in_with_the_mailed_code(client, mailoutbox):
    assertRedirects(client.get("/"), f"{ASK}?next=/")
    assertContains(client.post(ASK, {"email": "New@Example.com"}, follow=True), "new@example.com")
    assert mailoutbox[0].to == ["new@example.com"]
    assert not get_user(client).is_authenticated

    assertRedirects(client.post(CONFIRM, {"code": code_in(mailoutbox[0])}), "/")
    assert (get_user(client).email, get_user(client).role) == ("new@example.com", Role.CUSTOMER)


def test_staff_land_on_the_desk(client, staff, mailoutbox):
    client.post(ASK, {"email": staff.email})
    assertRedirects(client.post(CONFIRM, {"code": code_in(mailoutbox[0])}), "/desk/")


def test_a_link_to_a_ticket_leads_there_after_signing_in(client, customer, mailoutbox):
    page = f"/tickets/{TicketFactory(actor=customer).pk}/"
    confirm = client.post(client.get(page).url, {"email": customer.email}).url
    assertRedirects(client.post(confirm, {"code": code_in(mailoutbox[0])}), page)


def test_three_wrong_codes_spend_the_right_one(client, customer, mailoutbox):
    client.post(ASK, {"email": customer.email})
    assertContains(client.post(CONFIRM, {"code": "WRONG"}), "Incorrect code")
    client.post(CONFIRM, {"code": "WRONG"})
    assertContains(client.post(CONFIRM, {"code": "WRONG"}, follow=True), "Too many")
    client.post(CONFIRM, {"code": code_in(mailoutbox[0])})
    assert not get_user(client).is_authenticated


def test_a_mistyped_address_can_be_corrected(client, mailoutbox):
    client.post(ASK, {"email": "typo@example.com"})
    assertContains(client.get(CONFIRM), f'name="next" value="{ASK}"')
    assertRedirects(client.post("/accounts/logout/", {"next": ASK}), ASK)
    client.post(ASK, {"email": "right@example.com"})
    client.post(CONFIRM, {"code": code_in(mailoutbox[1])})
    assert get_user(client).email == "right@example.com"


def test_a_switched_off_account_gets_no_code_and_the_page_does_not_tell(client, mailoutbox):
    user = UserFactory(is_active=False)
    assertContains(client.post(ASK, {"email": user.email}, follow=True), "Check your email")
    assert mailoutbox == []


@pytest.mark.parametrize("email", ["", "nobody", "a\x00@example.com", "a" * 250 + "@example.com"])
def test_a_bad_address_makes_no_account(client, email):
    assertContains(client.post(ASK, {"email": email}), "errorlist")
    assert not User.objects.exists()


def test_a_mail_outage_is_explained(client):
    with mock.patch("django.core.mail.EmailMessage.send", side_effect=SMTPServerDisconnected):
        assertContains(
            client.post(ASK, {"email": "new@example.com"}, follow=True), "could not send your code"
        )


def test_an_admin_signs_in_with_a_password_and_out_again(client):
    User.objects.create_superuser("root@example.com", "correct horse")
    wrong = client.post("/accounts/login/", {"login": "root@example.com", "password": "wrong"})
    assertContains(wrong, "not correct")
    right = client.post("/accounts/login/", {"login": "root@example.com", "password": "correct horse"})
    assertRedirects(right, "/desk/")

    assertContains(client.post("/accounts/logout/", follow=True), "Sign in")
    assert not get_user(client).is_authenticated
