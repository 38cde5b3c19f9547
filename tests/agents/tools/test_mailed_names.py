"""Anyone can put any name in a mail, so a tool must not take it for the customer's."""

import pytest

from policies.models import Tool
from support.models import User
from tests.agents.driving import work
from tests.agents.fixing import using
from tests.tickets.mail.letters import letter
from tickets.mail import inbox


@pytest.mark.parametrize(("admin_writes", "sent"), [("Someone Else", ""), ("Pat Doe", "Pat Doe")])
def test_a_tool_gets_a_name_only_once_an_admin_has_written_it(
    claude, ticket, sync, signed_in, admin, admin_writes, sent
):
    sync.add_relink()
    Tool.objects.filter(key="relink").update(body={"device": "pc", "name": "{customer.name}"})
    customer = ticket.requester
    User.objects.filter(pk=customer.pk).update(name="")
    mail = letter(From=f"Someone Else <{customer.email}>")
    inbox.receive(product=ticket.product, raw=mail, history_from=ticket.created_at)
    fields = {"email": customer.email, "name": admin_writes, "role": "customer", "is_active": "on"}
    assert signed_in(admin).post(f"/admin/support/user/{customer.pk}/change/", fields).status_code == 302

    claude.script(using())
    work()

    assert sync.sent("/relink")[0].json["name"] == sent
