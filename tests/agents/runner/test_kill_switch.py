from io import StringIO

import pytest
from django.core.management import call_command

from agents.runner import sweep
from policies.models import KillSwitch
from tests.agents.driving import handed_off, proposal, said_by_ai, work
from tests.factories import TicketFactory

pytestmark = pytest.mark.django_db(transaction=True)


def kill_switch(*arguments):
    call_command("kill_switch", *arguments, stdout=(output := StringIO()))
    return output.getvalue()


def test_the_command_stops_everything_and_says_who_and_why(claude, ticket, staff, api, signed_in):
    claude.otherwise = proposal()
    work()
    assert kill_switch("status") == "off\n"
    kill_switch("on", "--reason", "Wrong answers")

    new = TicketFactory(product=ticket.product)
    work()
    assert (handed_off(ticket), handed_off(new), len(claude.requests)) == ("kill_switch", "kill_switch", 1)
    status = kill_switch("status")
    assert status.startswith("on\n") and status.endswith("(command line): Wrong answers\n")
    assert "Wrong answers" in signed_in(staff).get("/desk/").text
    assert "Wrong answers" not in signed_in(ticket.requester).get("/").text
    assert api(staff).post(f"/api/tickets/{new.pk}/hand-back").status_code == 503

    kill_switch("off")
    assert api(staff).post(f"/api/tickets/{new.pk}/hand-back").status_code == 200
    work()
    assert len(said_by_ai(new)) == 1
    assert [(each.on, each.reason) for each in KillSwitch.history.all()[:2]] == [
        (False, ""),
        (True, "Wrong answers"),
    ]


def test_the_variable_stops_it_whatever_the_toggle_says(claude, ticket, settings):
    claude.script(proposal())
    work()
    due = TicketFactory(product=ticket.product)
    settings.HELPDESK_AGENT_KILL_SWITCH = True

    work()
    assert (handed_off(due), len(claude.requests)) == ("kill_switch", 1)
    sweep()
    assert handed_off(ticket) == "kill_switch"
    assert kill_switch("off").startswith("on\nHELPDESK_AGENT_KILL_SWITCH")
