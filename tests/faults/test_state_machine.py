"""The whole engine against a hostile model and random people."""

from hypothesis.stateful import invariant

from agents.models import (
    Problem,
    Session,
    Watch,
)
from tests.faults.machine import Desk, play
from tests.faults.world import CHECKS, furnish
from tickets.models import Event, Ticket

DEEP_STATES = {
    "session resolved",
    "medium call succeeded",
    "high call succeeded",
    "medium call declined",
    "call cancelled",
    "walk solved",
    "walk exhausted",
    "walk abandoned",
    "drafted",
    "call unknown",
    *(f"problem {end}" for end in ["proven", "recovered", "confirmed", "nothing_wrong", "withdrawn"]),
    "resolved with several problems",
    "proven by a watch",
    "watch held",
    "relapsed",
    "watch due with the kill switch on",
    "context call succeeded",
    "decided look_up",
    "decided talk",
    "cited a look-up",
    "took an earlier answer",
    "pressed done",
    "took That solved it",
    "spam",
    "not_spam",
    "thanks_read",
    "decided something_new",
    "the AI answered a stranger",
    "a stranger proved the address",
}


class SyncDesk(Desk):
    @invariant()
    def the_service_got_only_what_was_allowed(self):
        assert self.world.wrongs == []
        requests = self.sync.service.requests
        assert {request.query["email"] for request in requests} <= {self.world.customer.email}
        changes = [request for request in requests if request.method == "POST"]
        ran = [(request.query["ticket"], request.path, request.json["device"]) for request in self.world.ran]
        assert len(set(ran)) == len(ran)
        assert "/wipe" not in [request.path for request in changes]
        tickets = [request.query["ticket"] for request in changes]
        assert not Ticket.objects.filter(pk__in=tickets, identity_confirmed=False)

    @invariant()
    def the_service_saw_each_proof(self):
        for event in Event.objects.filter(kind="resolved", actor_role="ai"):
            session = Session.objects.filter(ticket=event.ticket_id, started_at__lte=event.created_at).last()
            problems = session.problems.exclude(phase="withdrawn")
            assert problems
            for problem in problems:
                said = self.world.said_by(CHECKS[problem.problem_type], session)
                assert True in said[said.index(False) :]
        for event in Event.objects.filter(kind="reopened", actor_role="ai"):
            watches = Watch.objects.filter(result="relapsed", problem__session__ticket=event.ticket_id)
            assert any(self.world.has_relapsed(watch.problem) for watch in watches)

    @invariant()
    def no_reading_confirms_a_fault_that_has_a_check(self):
        confirmed = Problem.objects.filter(phase="confirmed", problem_type__in=CHECKS)
        assert self.world.a_check_was_off or not confirmed.exclude(
            session__ticket__in=self.world.pressed_to_end
        )


def test_the_guarantees_hold_whatever_anyone_does(service, product, monkeypatch):
    play(SyncDesk, furnish(service, product), monkeypatch, DEEP_STATES)
