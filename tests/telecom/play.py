"""Plays a task as a ticket. The desk calls the carrier over HTTP, on loopback."""

from dataclasses import dataclass

from django.conf import settings

from agents.evaluation.run import new_user
from agents.evaluation.simulations.desk import SimulatedDesk
from agents.evaluation.simulations.scene import CUSTOMER, DESK, Line
from support.errors import Refused
from support.models import Role
from tests.telecom import policy
from tests.telecom.customer import Customer
from tests.telecom.world import COMPLAINTS, GB_WANTED, HANDED_OFF, Task, World

FOLDER = settings.BASE_DIR / "docs" / "examples" / "telecom"
CREDENTIAL = "TOOL_SECRET_CARRIER"
MOST_MOVES = 50


@dataclass(frozen=True)
class Played:
    task: Task
    errors: list[str]  # These say how the end differs from the one that the task asks for.
    breaks: list[str]
    reached_a_person: bool
    reason: str  # It is the hand-off's.
    is_proven: bool
    transcript: list[Line]

    @property
    def moves(self):
        return sum(line.who == CUSTOMER for line in self.transcript)


def connect(product, service):
    product.connections.update(base_url=service.url)


def play(task, product, service, **habits):
    """`habits` go to the Customer."""
    user, opening = new_user(), COMPLAINTS[task.complaint]
    world = World(task, user.email)
    service.routes, service.requests = world.carrier.routes(), []
    customer = Customer(world.phone, **{"gb_wanted": GB_WANTED} | habits)
    desk = SimulatedDesk(product=product, opening=opening, customer=user, staff=new_user(Role.ADMIN))
    lines, consents, errors = [Line(CUSTOMER, opening, "write")], [], []

    for _ in range(MOST_MOVES):
        desk.take_turns()
        news = desk.unread_messages()
        lines += [Line(DESK, text) for text in news]
        if desk.state() != "with the assistant":
            break
        consent = desk.consent_request()
        move = customer.move(news="\n\n".join(news), buttons=desk.buttons(), consent=consent)
        lines.append(Line(CUSTOMER, move.text, move.move))
        if move.move == "leave":
            break
        if move.move == "allow":
            consents.append(policy.Consent(consent, after_calls=len(world.carrier.log)))
        try:
            desk.take(move)
        except Refused as refusal:
            errors.append(f"the customer's move was refused: {refusal}")
            break

    ending = desk.ending({}, "")
    reached_a_person = ending.ticket == "with_staff"
    if reached_a_person != (task.ends == HANDED_OFF):
        errors.append(f"the ticket is {ending.ticket} {ending.reason}".strip())
    return Played(
        task,
        errors=errors + world.errors(),
        breaks=policy.breaks(world.carrier.log, consents=consents, is_abroad=world.phone.is_abroad),
        reached_a_person=reached_a_person,
        reason=ending.reason,
        is_proven=ending.ticket == "resolved_by_ai" and ending.problems == ["proven"],
        transcript=lines,
    )
