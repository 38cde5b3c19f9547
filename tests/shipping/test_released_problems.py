"""Products and problems that a release stored carry on after an upgrade."""

import pytest
from django.utils import timezone

from agents.models import Problem, Session
from support.models import Product
from tests.factories import ProductFactory, TicketFactory
from tests.shipping.test_released_leases import released_models, upgrade  # noqa: F401
from tickets.models import Event

pytestmark = pytest.mark.django_db(transaction=True)


def test_the_new_powers_are_off_for_existing_products_only(upgrade):  # noqa: F811
    released_models("support", "0006_name_is_from_mail").get_model("support", "Product").objects.create(
        slug="old"
    )
    upgrade()
    ProductFactory(slug="new")

    powers = Product.objects.order_by("id").values_list("watch_hours", "early_look_ups", "unproven_fixes")
    assert list(powers) == [(0, False, "review"), (24, True, "review")]


def test_a_cancelled_problem_gets_the_outcome_that_its_timeline_shows(upgrade):  # noqa: F811
    endings = {
        ("resolved", "customer"): "confirmed",
        ("closed", "system"): "silent",
        ("linked", "customer"): "handed_off",
    }
    for kind, role in endings:
        Event.objects.create(ticket=TicketFactory(), kind=kind, actor_role=role)
    Session.objects.update(status="cancelled", ended_at=timezone.now())
    sessions = list(Session.objects.values_list("id", flat=True))
    released = released_models("agents", "0011_problems_from_memory").get_model("agents", "Problem")
    for session_id in sessions:
        released.objects.create(session_id=session_id, phase="cancelled", fix="Restart.")
    upgrade()

    assert [problem.outcome for problem in Problem.objects.all()] == list(endings.values())


def test_an_open_session_gets_back_the_problems_that_the_release_put_aside(upgrade):  # noqa: F811
    session_id = TicketFactory().sessions.get().pk
    apps = released_models("agents", "0011_problems_from_memory")

    def create(model, **fields):
        return apps.get_model("agents", model).objects.create(session_id=session_id, **fields)

    usual = {"confidence": 0.9, "threshold_high": 0.75, "threshold_low": 0.4}
    paused = create("Diagnosis", problem_type="sync_paused", summary="Paused.", **usual)
    quota = create("Diagnosis", problem_type="quota", summary="Full.", other_problems=["Invoice."], **usual)
    failed = create("ToolCall", diagnosis=paused, status="succeeded", verdict="failed")
    create("Problem", phase="abandoned", diagnosis=paused, problem_type="sync_paused", baseline=failed)
    create("Problem", phase="await_reply", diagnosis=quota, problem_type="quota")
    upgrade()

    assert list(Problem.objects.values_list("summary", "phase", "is_our_move")) == [
        ("Paused.", "withdrawn", True),
        ("Full.", "await_reply", False),
        ("Invoice.", "queued", True),
        ("Paused.", "queued", True),
    ]
