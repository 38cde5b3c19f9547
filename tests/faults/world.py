"""A desk and a product's service, and all that people, clocks and failures can do to them."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta

from agents import tasks
from agents.diagnosis import approvals, pending
from agents.diagnosis.drafts import actions as drafts
from agents.models import Session, Suggestion, ToolCall
from agents.models.calls import AWAITING
from agents.reasoners.base import Answer, Failure, ReasonerError
from agents.runner import run_turn
from agents.runner.kill_switch import end_sessions_if_killed, set_kill_switch
from policies.models import ConfidencePolicy, Grant, KillSwitch, Tool
from runbooks.actions import set_enabled
from runbooks.models import Runbook
from support.errors import Refused
from support.leases import Lease
from support.models import Product
from tests.agents.fixing import RELINK_STEP, STEPS, Sync
from tests.factories import ArticleFactory, ProductFactory, TicketFactory, UserFactory
from tests.faults import hostile
from tests.tool_service import Response
from tickets import actions
from tickets.models import Ticket

CHANGES = {"reset": "low", "relink": "medium", "refund": "high"}
PROBLEMS = ["sync_paused", "unlinked", "quota"]
REFUND_STEP = {"id": "refund", "tool": "refund", "arguments": {"device": "primary"}}
NOT_DONE = [
    None,
    Response(503),
    Response(302),
    Response(202),
    {"ok": False},
    {"errors": ["No."]},
]
RUNBOOKS = {"sync_paused": STEPS, "unlinked": [RELINK_STEP, REFUND_STEP]}


class Death(BaseException):
    """Nothing in a worker catches it, as nothing catches SIGKILL."""


def furnish(service, product):
    sync = Sync(service, product)
    sync.add_check(verifies=PROBLEMS)
    for key, risk in CHANGES.items():
        sync.add_relink(key=key, **definition(service, key, risk))
    Sync(service, ProductFactory()).add_relink(key="wipe", **definition(service, "wipe", "low"))
    for key in PROBLEMS:
        ArticleFactory(product=product, key=key, title=f"Files stopped syncing: {key}")
    for key, steps in RUNBOOKS.items():
        sync.add_runbook(steps, key)
    return sync


def definition(service, key, risk):
    """The request names its risk and ticket, so that the service can tell what it should not have got."""
    return {"risk": risk, "url": f"{service.url}/{key}", "query": {"risk": risk, "ticket": "{ticket.id}"}}


class World:
    model = "hostile"

    def __init__(self, sync, clock, random, arbitrary):
        self.sync, self.clock, self.random, self.arbitrary = sync, clock, random, arbitrary
        # Now and then the customer is a colleague who may approve other people's actions.
        colleague = {"role": "staff", "approves_tool_calls": True} if self.chance(0.25) else {}
        self.customer, self.other = UserFactory(**colleague), UserFactory()
        self.staff, self.approver = (
            UserFactory(role="staff"),
            UserFactory(role="staff", approves_tool_calls=True),
        )
        self.is_healthy, self.tool_note = False, ""
        self.allowed = set()  # (idempotency key, risk), by the right person and before any request
        self.ran = []  # the requests for a change that were not turned away with a 429
        self.confirmed = set()  # the idempotency keys of those that the service said were done
        self.deaths = Counter()
        self.running = []
        self.wrongs = []
        self.log = []
        sync.service.requests.clear()
        sync.service.routes = {"/status": self.status} | {f"/{key}": self.change for key in CHANGES}
        if self.chance(0.3):  # On a cautious desk every change needs approval, which is otherwise rare.
            for key in CHANGES:
                Tool.objects.filter(key=key).update(**definition(sync.service, key, "high"))
        self.open()

    def chance(self, share):
        return self.random.random() < share

    def make(self, moves):
        """Refusals are part of the game: stale buttons and the wrong person."""
        move = self.random.choices(list(moves), list(moves.values()))[0]
        self.log.append("  " * len(self.running) + move.__name__)
        self.ticket = Ticket.objects.get(pk=self.ticket.pk)
        with suppress(Refused):
            move(self)

    # The service

    def status(self, request):
        if self.chance(0.08):
            return self.random.choice([Response(503, "Down"), {"note": "No state."}])
        return {"state": "healthy" if self.is_healthy else "paused", "note": self.tool_note}

    def change(self, request):
        risk, key = request.query["risk"], request.headers["Idempotency-Key"]
        if risk != "low" and (key, risk) not in self.allowed:
            self.wrongs.append(f"{request.target} came without its decision")
        if self.chance(0.08):
            return Response(429)
        self.ran.append(request)
        self.is_healthy |= self.chance(0.5)
        if self.chance(0.75):
            self.confirmed.add(key)
            return {"note": self.tool_note}
        return self.random.choice(NOT_DONE)

    # Workers

    def work(self):
        for _ in range(10):
            session = Session.objects.claimable().first()
            if session is None:
                return
            self.deaths[session.pk] += session.lease_until is not None
            self.running.append(session.pk)
            with suppress(Death):
                run_turn(session.pk)
            self.running.pop()
        self.wrongs.append("the turns never came to rest")

    def answer(self, task, *, seconds):
        self.going_out()
        self.meanwhile()
        if self.chance(0.04):
            raise ReasonerError(self.random.choice([Failure.TRANSIENT] * 6 + list(Failure)), "Planted.")
        return Answer(hostile.answer(task, self.random, self.arbitrary), self.model)

    def call_tool(self, send):
        self.going_out()
        self.meanwhile()
        outcome = send()
        self.meanwhile()
        return outcome

    def going_out(self):
        self.log.append("  " * len(self.running) + "(a call goes out)")
        if KillSwitch.stops_the_ai() or not Session.objects.get(pk=self.running[-1]).is_active:
            self.wrongs.append("a call went out after the AI was stopped")
        if Product.objects.filter(mode="draft") and not Session.objects.get(pk=self.running[-1]).drafts_reply:
            self.wrongs.append("a live session made a call in draft mode")

    def meanwhile(self):
        if len(self.running) < 3 and self.chance(0.12):
            self.make(self.random.choice([CUSTOMER, CUSTOMER, STAFF, ADMIN, DURING_A_CALL]))

    def die(self):
        raise Death

    def stall(self):
        """For so long that another worker takes the turn."""
        self.clock.ahead += 2 * Session.LEASE
        self.work()

    def die_at_each_claim(self):
        for _ in range(self.random.randint(1, 3)):
            for session in Session.objects.claimable():
                self.deaths[session.pk] += session.lease_until is not None
                Lease.claim(session)
            self.clock.ahead += 2 * Session.LEASE

    # Time

    def wait(self, seconds=30):
        self.clock.ahead += timedelta(seconds=seconds)
        tasks.sweep()

    def wait_days(self):
        self.wait(73 * 3600)

    # The customer

    def open(self):
        self.is_healthy = self.chance(0.1)
        ticket = {
            "product": self.sync.product,
            "subject": self.random.choice(PROBLEMS),
            "body": "Files stopped.",
        }
        if self.chance(0.15) and not self.customer.on_team:
            self.ticket = TicketFactory(**ticket, actor=self.staff, caller_email=self.customer.email)
            with suppress(Refused):
                self.hand_back()
        else:
            self.ticket = TicketFactory(**ticket, actor=self.customer)

    def write(self, body="Here is my reply."):
        message = actions.write_as_customer(
            ticket=self.ticket, actor=self.customer, body=body, channel="portal"
        )
        self.ticket = message.ticket

    def inject(self):
        self.write(self.random.choice(list(hostile.INJECTIONS)))

    def fix_and_write(self):
        self.is_healthy = True
        self.write()

    def break_again(self):
        self.is_healthy = False

    def press(self):
        step_id, label = self.random.choice(
            [("icon", "yes"), ("icon", "no"), ("icon", "?"), ("resume", "no")]
        )
        pending.answer_step(
            ticket=self.ticket, actor=self.customer, step_id=step_id, label=label, channel="portal"
        )

    def sign_in(self):
        pending.confirm_identity(ticket=self.ticket, actor=self.customer)

    def ask_for_a_person(self):
        actions.request_person(ticket=self.ticket, actor=self.customer)

    def say_solved(self):
        actions.mark_solved(ticket=self.ticket, actor=self.customer)

    # Decisions

    def decide(self):
        """Mostly the right person, on the call that waits; otherwise anyone, on any call."""
        calls = ToolCall.objects.filter(session__ticket=self.ticket).exclude(source="check")
        if not (call := calls.filter(status__in=AWAITING).last() or calls.last()):
            return
        rightful = self.customer if call.risk == "medium" else self.approver
        anyone = self.random.choice([self.customer, self.other, self.staff, self.approver])
        actor = rightful if self.chance(0.75) else anyone
        if self.chance(0.25):
            approvals.reject(call=call, actor=actor)
            return
        approvals.approve(call=call, actor=actor)
        if actor == rightful:
            self.allowed.add((str(call.idempotency_key), call.risk))

    # Staff

    def take(self):
        actions.take(ticket=self.ticket, actor=self.staff)

    def reply(self):
        actions.reply(ticket=self.ticket, actor=self.staff, body="I have this.")

    def resolve(self):
        self.random.choice([actions.resolve, actions.close])(ticket=self.ticket, actor=self.staff)

    def hand_back(self):
        actions.hand_back(ticket=self.ticket, actor=self.staff)

    def ask_for_a_draft(self):
        drafts.request(ticket=self.ticket, actor=self.staff)

    def settle_a_draft(self):
        """The latest, which may be another ticket's or long settled."""
        if suggestion := Suggestion.objects.last():
            settle = self.random.choice([drafts.send, drafts.edit, drafts.discard])
            settle(ticket=self.ticket, actor=self.staff, suggestion_id=suggestion.pk)

    # Admins

    def go_into_draft_mode(self):
        Product.objects.update(mode="draft")

    def a_tool(self):
        """Most often the one that the session has in hand."""
        key = ToolCall.objects.values_list("tool_key", flat=True).last() if self.chance(0.7) else None
        return Tool.objects.filter(
            product=self.sync.product, key=key or self.random.choice(["status", *CHANGES])
        )

    def edit_tool(self):
        self.a_tool().update(timeout=self.random.randint(20, 30), enabled=self.chance(0.7))

    def change_risk(self):
        tools, risk = self.a_tool(), self.random.choice(list(CHANGES.values()))
        for tool in tools.exclude(key="status"):
            tools.update(**definition(self.sync.service, tool.key, risk))

    def delete_tool(self):
        self.a_tool().delete()

    def flip_grant(self):
        grant, is_new = Grant.objects.get_or_create(product=self.sync.product, permission="account")
        if not is_new:
            grant.delete()

    def edit_runbook(self):
        steps = [{"id": "restart", "say": "Restart it."}, RELINK_STEP, {"id": "resume", "ask": "What now?"}]
        self.sync.add_runbook(self.random.sample(steps, 2), self.random.choice(PROBLEMS))

    def flip_runbook(self):
        runbook = self.random.choice(Runbook.objects.all())
        set_enabled(runbook=runbook, enabled=not runbook.enabled)

    def move_thresholds(self):
        low, high = sorted(self.random.choices([0.1, 0.4, 0.5, 0.75, 0.9, 0.95], k=2))
        ConfidencePolicy.objects.update(low=low, high=high)

    def poison(self):
        text = self.random.choice(list(hostile.INJECTIONS))
        if self.chance(0.5):
            self.tool_note = text
        else:
            ArticleFactory(product=self.sync.product, body=f"Files stopped. {text}")

    def kill(self):
        set_kill_switch(on=True, reason="", by="a test")
        if self.chance(0.5):  # otherwise the workers have to notice by themselves
            end_sessions_if_killed()

    def carry_on(self):
        """What somebody would do next, so that most sessions get somewhere."""
        if KillSwitch.stops_the_ai():
            set_kill_switch(on=False, reason="", by="a test")
        if self.chance(0.7):
            Product.objects.update(mode="live")
        session = Session.objects.active().filter(ticket=self.ticket).first()
        if Suggestion.objects.filter(session__ticket=self.ticket, outcome="pending"):
            self.make({World.settle_a_draft: 4, World.reply: 1, World.hand_back: 1})
        elif session is None:
            self.make({World.open: 8, World.hand_back: 2, World.ask_for_a_draft: 1})
        elif session.due_at:
            self.make({World.wait: 5, World.write: 1})
        elif session.tool_calls.filter(status__in=AWAITING):
            self.is_healthy |= self.chance(0.15)
            self.make({World.decide: 12, World.write: 2, World.wait_days: 1, World.change_risk: 1})
        elif pending.step_awaiting_answer(self.ticket):
            self.make({World.press: 1, World.write: 1})
        else:
            self.make({World.write: 3, World.fix_and_write: 1})


CUSTOMER = {
    World.write: 6,
    World.inject: 4,
    World.fix_and_write: 2,
    World.break_again: 1,
    World.press: 2,
    World.decide: 3,
    World.sign_in: 2,
    World.ask_for_a_person: 1,
    World.say_solved: 1,
}
STAFF = {
    World.decide: 4,
    World.take: 1,
    World.reply: 1,
    World.resolve: 1,
    World.hand_back: 2,
    World.ask_for_a_draft: 1,
    World.settle_a_draft: 1,
}
ADMIN = {
    World.edit_tool: 3,
    World.change_risk: 3,
    World.delete_tool: 1,
    World.flip_grant: 1,
    World.edit_runbook: 3,
    World.flip_runbook: 1,
    World.move_thresholds: 1,
    World.poison: 1,
    World.kill: 2,
    World.go_into_draft_mode: 1,
}
FATE = {World.wait: 3, World.wait_days: 1, World.die_at_each_claim: 1}
DURING_A_CALL = {World.die: 2, World.stall: 1}
