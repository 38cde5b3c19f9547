"""What a turn reads in the same statement as its session."""

from django.forms.models import model_to_dict

from agents.runner import Turn
from policies.models import Budget, ModelSettings
from tests.agents.driving import session_of
from tickets import actions


def test_settings_that_were_never_saved_have_their_defaults(ticket):
    state = Turn(session_of(ticket)).state
    assert model_to_dict(state.budget) == model_to_dict(Budget())
    assert model_to_dict(state.model_settings) == model_to_dict(ModelSettings())


def test_saved_settings_arrive_whole_in_one_statement(ticket, django_assert_num_queries):
    budget = Budget.objects.create(model_calls=7, daily_tokens=2**60 + 1)
    options = ModelSettings.objects.create(model='a "model"', effort="", sees_screenshots=True)
    turn = Turn(session_of(ticket))
    with django_assert_num_queries(1):
        turn.check()
        assert model_to_dict(turn.budget) == model_to_dict(budget)
        assert model_to_dict(turn.state.model_settings) == model_to_dict(options)
        assert turn.state.model_settings.sees_screenshots is True


def test_a_turn_keeps_the_budget_that_it_began_with(ticket):
    turn = Turn(session_of(ticket))
    turn.check()
    Budget.objects.create(model_calls=7)
    turn.check()
    assert turn.budget.model_calls == Budget().model_calls


def test_each_check_reads_the_subjects_annotations(ticket):
    turn = Turn(session_of(ticket))
    assert not turn.state.customer_has_other_tickets
    actions.open_ticket(
        actor=ticket.requester, product=ticket.product, subject="Again", body="It stopped.", channel="portal"
    )
    turn.check()
    assert turn.state.customer_has_other_tickets
