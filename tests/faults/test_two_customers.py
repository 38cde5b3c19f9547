"""The hostile model against chained tools, their rules, and a runbook that collects values."""

from hypothesis.stateful import invariant

from tests.faults.carrier import Carrier
from tests.faults.carrier_product import furnish
from tests.faults.machine import Desk, play

DEEP_STATES = {
    *(f"a change that called for {risk}" for risk in ["low", "medium", "high"]),
    "a change past its limit",
    *(f"ruled {ruling}" for ruling in ["not_listed", "bad_arguments", "missing_value", "repeat"]),
    *(
        f"answered with {fault}"
        for fault in ["a missing field", "a page", "an empty list", "an error", "too much"]
    ),
    *(f"step {step}" for step in ["lines done", "line answered", "usable->active answered", "settle done"]),
    "problem proven",
    "missing_value",
    "identity_doubted",
    "handed_back",
}


class CarrierDesk(Desk):
    world_class = Carrier

    @invariant()
    def the_service_got_only_what_was_allowed(self):
        assert self.world.wrongs == []
        ran = [
            (request.query["ticket"], request.path, *sorted(request.json["ids"]), request.json.get("gb"))
            for request in self.world.ran
        ]
        assert len(set(ran)) == len(ran), "a change came twice"


def test_no_id_risk_or_limit_can_be_got_round(service, product, monkeypatch):
    play(CarrierDesk, furnish(service, product), monkeypatch, DEEP_STATES)
