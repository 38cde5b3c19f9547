"""Plays a scenario from its set-up to its last move. Scenarios share tools, so they run one at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from agents import audit
from agents.diagnosis import waits
from agents.evaluation.clock import movable_clock
from agents.evaluation.run import new_user, open_as, run_until_it_waits
from agents.evaluation.scenarios.expectations import Played
from agents.evaluation.scenarios.players import ChatPlayer, TicketPlayer
from agents.evaluation.scenarios.scenario_file import HELPDESK, Scenario
from agents.evaluation.scenarios.tools import scripted_tools
from support.database import release_database
from support.errors import Refused
from support.models import Product, Role, User
from tickets import actions as desk
from tickets.models import Ticket


def play(product: Product, scenario: Scenario) -> Played:
    known_violations = set(audit.violations())
    played = Played(scenario)
    customer, staff = new_user(), new_user(Role.ADMIN)
    with (
        movable_clock() as advance,
        scripted_tools(product, scenario.tools),
        _set_up(product, scenario, customer, staff),
    ):
        _converse(played, product, customer, staff, advance)
    played.violations = [each for each in audit.violations() if each not in known_violations]
    release_database()
    return played


@contextmanager
def _set_up(product: Product, scenario: Scenario, customer: User, staff: User) -> Iterator[None]:
    def with_staff(requester: User, text: str) -> Ticket:
        ticket = open_as(requester, product, text)
        desk.take(ticket=ticket, actor=staff)
        return ticket

    for text in scenario.open_tickets:
        with_staff(customer, text)
    issues = [with_staff(new_user(), title) for title in scenario.known_issues]
    for issue in issues:
        desk.publish(ticket=issue, actor=staff, title=issue.subject)
    yield
    for issue in issues:  # The next scenario must not meet them.
        desk.unpublish(ticket=issue, actor=staff)


def _converse(
    played: Played, product: Product, customer: User, staff: User, advance: Callable[[timedelta], None]
) -> None:
    scenario, tickets = played.scenario, Ticket.objects.filter(requester=customer)
    player = (ChatPlayer if scenario.agent == HELPDESK else TicketPlayer)(
        product=product, opening=scenario.opening, customer=customer, staff=staff
    )
    allowed_tickets = len(scenario.open_tickets) + (scenario.agent != HELPDESK)

    def let_the_agent_work() -> None:
        run_until_it_waits(player.session)
        played.filed_unconfirmed |= tickets.count() > allowed_tickets

    let_the_agent_work()
    for number, move in enumerate(scenario.moves, start=1):
        try:
            if not player.session.is_active:
                raise Refused("The conversation had ended.")
            if move.name == "wait":
                _let_the_wait_pass(player.session.its_ticket, advance)
            else:
                player.make(move)
        except Refused as refusal:
            played.refused_move = f"move {number}, {move.name}. {refusal}"
            break
        allowed_tickets += move.name == "confirm"
        let_the_agent_work()
    played.actions, played.outcome = player.actions(), player.outcome()


def _let_the_wait_pass(ticket: Ticket, advance: Callable[[timedelta], None]) -> None:
    if (left := waits.time_left(ticket)) is None:
        raise Refused("No runbook is at a wait.")
    advance(left)
    waits.wake_if_over(ticket)
