"""A runbook's wait, against reminders, the kill switch, a take-over, erasure and a restore."""

from io import StringIO

import pytest
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command

from agents.models import Problem, StepRecord, ToolCall, Walk
from agents.runner.kill_switch import set_kill_switch
from support.models import Product
from tests.agents.desk.test_customer_data import tables
from tests.agents.desk.test_silence import chased
from tests.agents.driving import handed_off, proposal, reply, said_by_ai, work
from tests.agents.long_walk import HIDDEN_ID, LongWalk, let_days_pass
from tests.agents.phone_lines import PhoneLines
from tests.factories import ArticleFactory, TicketFactory
from tests.guards.survey import undone
from tickets import actions
from tickets.models import Ticket
from tickets.records.erasing import erase_customer

WAIT_AND_ASK = [{"id": "settle", "wait": "7d"}, {"id": "works", "ask": "Does it sync now?"}]


@pytest.fixture
def waiting(claude, sync, ticket):
    Product.objects.update(remind_after_days=1, close_after_days=1)
    sync.add_runbook(WAIT_AND_ASK)
    claude.script(proposal())
    work()
    return ticket


def chased_after(*spans):
    counts = []
    for days in spans:
        let_days_pass(days)
        counts.append(len(chased()))
    return counts


def test_silence_counts_from_the_end_of_a_wait(waiting):
    assert chased_after(2, 2, 2.9, 0.2) == [0, 0, 0, 0]
    assert said_by_ai(waiting)[-1] == "Does it sync now?"
    assert chased_after(0.9, 0.2, 1.1) == [0, 1, 2]


def test_staff_are_not_told_that_it_waits_for_the_customer(waiting, signed_in, staff):
    page = signed_in(staff).get(waiting.get_absolute_url()).text

    assert "runbook waits until" in page and "waiting for the customer" not in page


def test_silence_about_another_problem_does_not_close_a_ticket_that_waits(waiting, claude):
    ArticleFactory(product=waiting.product, key="slow")
    cited = [proposal()["citations"][0] | {"article_key": "slow"}]
    claude.script(proposal(problem_number=0, problem_type="slow", citations=cited, summary="It is slow."))
    reply(waiting, "Also, uploads are slow.")

    assert [each.phase for each in Problem.objects.all()] == ["queued", "await_reply"]
    assert chased_after(6, 1.9, 0.2, 1.1) == [0, 0, 1, 2]


@pytest.mark.parametrize("stop", ["kill_switch", "take_over"])
def test_a_stopped_wait_wakes_nothing_and_a_hand_back_does_not_start_it_again(
    waiting, claude, staff, stop, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        if stop == "take_over":
            actions.take(ticket=waiting, actor=staff)
        else:
            set_kill_switch(on=True, reason="", by="ops")
    set_kill_switch(on=False, reason="", by="ops")
    let_days_pass(8)
    assert (len(said_by_ai(waiting)), chased()) == (1, [])

    claude.script(proposal())
    actions.hand_back(ticket=waiting, actor=staff)
    work()

    assert said_by_ai(waiting)[-1].endswith("Does it sync now?")


def test_erasure_takes_the_options_the_values_and_the_inputs(long_walk, customer, admin):
    def tables_with_a_value():
        return {name for name, rows in tables() if HIDDEN_ID in repr(rows) or "555-0102" in repr(rows)}

    long_walk.to_the_wait()
    assert tables_with_a_value() >= {"agents_steprecord", "agents_toolcall"}

    erase_customer(customer=customer, actor=admin)
    let_days_pass(8)

    assert tables_with_a_value() == set()


@pytest.mark.parametrize(("flags", "reason"), [(["--moved"], "runbook_hand_off"), ([], "kill_switch")])
def test_a_wait_goes_on_after_a_move_and_goes_to_staff_after_a_restore(
    db, claude, service, settings, tmp_path, flags, reason, django_capture_on_commit_callbacks
):
    def rows():
        return [list(model.objects.values()) for model in (Walk, StepRecord, ToolCall)]

    settings.DATA_DIR, settings.MEDIA_ROOT = tmp_path, tmp_path / "files"
    with undone():
        ticket = TicketFactory(product=ArticleFactory(key="sync_paused").product)
        LongWalk(claude, PhoneLines(service, ticket.product), ticket).to_the_wait()
        Product.objects.update(remind_after_days=1, close_after_days=1)
        let_days_pass(5)
        before = rows()
        call_command("backup", tmp_path / "backup", stdout=StringIO())
    with django_capture_on_commit_callbacks(execute=True):
        call_command("restore", tmp_path / "backup", *flags, stdout=StringIO())
    ContentType.objects.clear_cache()

    assert rows() == before if flags else rows()[2] == before[2]
    let_days_pass(2)
    assert (handed_off(Ticket.objects.get()), chased()) == (reason, [])
