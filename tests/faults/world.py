"""A desk and a product's service, and all that people, clocks and failures can do to them."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta

from django.utils import timezone

from agents import tasks
from agents.diagnosis import approvals, pending
from agents.diagnosis.drafts import actions as drafts
from agents.diagnosis.watches.actions import signal
from agents.diagnosis.watches.runs import run_watch
from agents.models import Session, Suggestion, ToolCall, Watch
from agents.models.calls import AWAITING
from agents.reasoners.base import Answer, Failure, ReasonerError
from agents.runner import run_turn
from agents.runner.kill_switch import end_sessions_if_killed, set_kill_switch
from policies.models import Budget, ConfidencePolicy, Grant, Tool
from runbooks.actions import set_enabled
from runbooks.models import Runbook
from support.errors import Refused
from support.leases import Lease
from support.models import Product
from support.visits.actions import admit_stranger
from tests.agents.fixing import ACCEPTING, RELINK_STEP, Sync
from tests.factories import ArticleFactory, ProductFactory, TicketFactory, UserFactory
from tests.faults import hostile
from tests.tool_service import Response
from tickets import actions
from tickets.models import Ticket
from tickets.strangers.adoption import adopt

CHANGES = {"reset": "low", "relink": "medium", "refund": "high"}
CHECKS = {"sync_paused": "status", "unlinked": "status", "quota": "storage"}
# No check can prove a crash, and an invoice is a question.
PROBLEMS = [*CHECKS, "crash", "invoice"]
OPENING = "Files stopped, and the icon is grey."
REFUND_STEP = {"id": "refund", "tool": "refund", "arguments": {"device": "primary"}}
NOT_DONE = [
    None,
    Response(503),
    Response(302),
    Response(202),
    {"ok": False},
    {"errors": ["No."]},
]
RUNBOOKS = {"sync_paused": ACCEPTING, "unlinked": [RELINK_STEP, REFUND_STEP], "crash": ACCEPTING[-1:]}


class Death(BaseException):
    """Nothing in a worker catches it, as nothing catches SIGKILL."""


def furnish(service, product):
    sync = Sync(service, product)
    for key in dict.fromkeys(CHECKS.values()):
        verifies = [problem for problem in CHECKS if CHECKS[problem] == key]
        sync.add_check(key=key, verifies=verifies, **definition(service, key, "low"))
    sync.add_check(key="usage", verifies=[], passes_when="", **definition(service, "usage", "low"))
    for key, risk in CHANGES.items():
        sync.add_relink(key=key, **definition(service, key, risk))
    Sync(service, ProductFactory()).add_relink(key="wipe", **definition(service, "wipe", "low"))
    for key in PROBLEMS:
        ArticleFactory(product=product, key=key, title=f"Files stopped syncing: {key}")
    Budget.objects.create(solutions=4, daily_sessions=100)
    for key, steps in RUNBOOKS.items():
        sync.add_runbook(steps, key)
    return sync


def definition(service, key, risk):
    """The request names its risk and ticket, so that the service can tell what it should not have got."""
    query = {"risk": risk, "ticket": "{ticket.id}", "email": "{customer.email}"}
    return {"risk": risk, "url": f"{service.url}/{key}", "query": query}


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
        self.healthy, self.tool_note = set(), ""  # the checks that would pass
        self.verdicts = []  # (time, ticket, check, whether it passed), as the service answered
        self.is_killed = self.was_on_its_way = self.a_check_was_off = False
        self.pressed_to_end = set()  # the tickets on which the customer has pressed such a button
        self.disowned = (
            set()
        )  # the tickets that a stranger left, until the customer says that they are theirs
        self.seen = set()  # the states that leave no row
        self.allowed = set()  # (idempotency key, risk), by the right person and before any request
        self.ran = []  # the requests for a change that were not turned away with a 429
        self.confirmed = set()  # the idempotency keys of those that the service said were done
        self.deaths = Counter()
        self.running = []
        self.wrongs = []
        self.log = []
        sync.service.requests.clear()
        self.set_up()
        self.open()

    def set_up(self):
        service = self.sync.service
        service.routes = {f"/{key}": self.serve for key in [*CHECKS.values(), "usage", *CHANGES]}
        self.set_product_options()
        if self.chance(0.4):  # On a cautious desk every change needs approval, which is otherwise rare.
            for key in CHANGES:
                Tool.objects.filter(key=key).update(**definition(service, key, "high"))

    def chance(self, share):
        return self.random.random() < share

    def make(self, moves):
        """Refusals are part of the game: stale buttons and the wrong person."""
        move = self.random.choices(list(moves), list(moves.values()))[0]
        self.log.append("  " * len(self.running) + move.__name__)
        self.ticket = Ticket.objects.get(pk=self.ticket.pk)
        with suppress(Refused):
            getattr(self, move.__name__)()  # Another world may have its own way to make it.
        if moves is ADMIN:
            self.note_if_a_check_is_off()

    def interrupt(self, who):
        self.make({"customer": CUSTOMER, "staff": STAFF, "admin": ADMIN, "fate": FATE}[who])

    # The service

    def serve(self, request):
        risk, key = request.query["risk"], request.headers["Idempotency-Key"]
        if self.is_killed and not self.was_on_its_way:
            self.wrongs.append(f"{request.target} came with the kill switch on")
        if int(request.query["ticket"]) in self.disowned:
            self.wrongs.append(f"{request.target} came on a stranger's word")
        if risk != "low" and (key, risk) not in self.allowed:
            self.wrongs.append(f"{request.target} came without its decision")
        if request.method == "POST":
            return self.change(request, key)
        if self.chance(0.08):
            return self.random.choice([Response(503, "Down"), {"note": "No state."}])
        if request.path == "/usage":
            return {"free_mb": 1800, "state": "healthy", "note": self.tool_note}
        passes = request.path[1:] in self.healthy
        self.verdicts.append((timezone.now(), int(request.query["ticket"]), request.path[1:], passes))
        return {"state": "healthy" if passes else "paused", "note": self.tool_note}

    def change(self, request, key):
        if self.chance(0.08):
            return Response(429)
        self.ran.append(request)
        self.heal(0.5)
        if self.chance(0.75):
            self.confirmed.add(key)
            return {"note": self.tool_note}
        return self.random.choice(NOT_DONE)

    def heal(self, share):
        self.healthy |= {check for check in sorted(set(CHECKS.values())) if self.chance(share)}

    def said_by(self, check, session):
        """Whether the check passed, for each time that the service answered it during the session."""
        during = [each for each in self.verdicts if session.started_at <= each[0] <= session.ended_at]
        return [passed for _, ticket, key, passed in during if (ticket, key) == (session.ticket_id, check)]

    def has_relapsed(self, problem):
        asked = (problem.session.ticket_id, CHECKS[problem.problem_type])
        since = [each for each in self.verdicts if each[0] > problem.session.ended_at and each[1:3] == asked]
        return [passed for *_, passed in since].count(False) >= 2

    # Workers

    def work(self):
        for _ in range(30):
            due = [*Session.objects.claimable()[:1], *Watch.objects.claimable().order_by("pk")[:1]]
            if not due:
                return
            self.run(self.random.choice(due))
        self.wrongs.append("the work never came to rest")

    def run(self, row):
        self.running.append(row)
        with suppress(Death):
            if isinstance(row, Session):
                self.deaths[row.pk] += row.lease_until is not None
                run_turn(row.pk)
            else:
                self.seen |= {"watch due with the kill switch on"} if self.is_killed else set()
                self.log.append("  " * len(self.running) + f"(watch of problem {row.problem_id})")
                run_watch(row, seconds=10)
        self.running.pop()

    def answer(self, task, *, seconds):
        self.going_out()
        self.meanwhile()
        if self.chance(0.04):
            raise ReasonerError(self.random.choice([Failure.TRANSIENT] * 6 + list(Failure)), "Planted.")
        output = self.propose(task)
        self.log.append("  " * len(self.running) + ascii(output.model_dump(exclude_defaults=True)))
        return Answer(output, self.model)

    def propose(self, task):
        return hostile.answer(task, self.random, self.arbitrary)

    def call_tool(self, call, send):
        self.going_out(call.tool_key)
        was_live = not self.is_killed
        self.meanwhile()
        self.was_on_its_way = was_live
        outcome = send()
        self.was_on_its_way = False
        self.log.append("  " * len(self.running) + f"({outcome.status}, {outcome.verdict})")
        self.meanwhile()
        return outcome

    def going_out(self, to="the model"):
        self.log.append("  " * len(self.running) + f"(a call goes out to {to})")
        row = self.running[-1]
        session = Session.objects.get(pk=row.pk if isinstance(row, Session) else row.problem.session_id)
        ticket = session.ticket
        is_looking_again = isinstance(row, Watch) and ticket.resolved_by in ("ai", "customer")
        if self.is_killed or not (session.is_active or (is_looking_again and ticket.status == "resolved")):
            self.wrongs.append("a call went out after the AI was stopped")
        if Product.objects.filter(mode="draft") and not session.drafts_reply:
            self.wrongs.append("a live session made a call in draft mode")

    def meanwhile(self):
        if len(self.running) < 3 and self.chance(0.3 if isinstance(self.running[-1], Watch) else 0.1):
            self.make(self.random.choice([CUSTOMER, CUSTOMER, STAFF, ADMIN, DURING_A_CALL]))

    def die(self):
        raise Death

    def stall(self):
        """For so long that another worker takes the turn."""
        self.clock.ahead += 2 * Session.LEASE
        self.work()

    def be_overtaken(self):
        """The customer acts, and another worker is done with that before this call ends."""
        self.make(CUSTOMER)
        self.wait(2)
        self.work()

    def die_at_each_claim(self):
        for _ in range(self.random.randint(1, 3)):
            for session in Session.objects.claimable():
                self.deaths[session.pk] += session.lease_until is not None
                Lease.claim(session)
            for watch in Watch.objects.claimable():
                Lease.claim(watch)
            self.clock.ahead += 2 * Session.LEASE

    # Time

    def wait(self, seconds=30):
        self.clock.ahead += timedelta(seconds=seconds)
        tasks.sweep()

    def wait_an_hour(self):
        self.wait(3600)

    def wait_days(self):
        self.wait(73 * 3600)

    # The customer

    def open(self):
        self.break_again()
        self.heal(0.12)
        ticket = {
            "product": self.sync.product,
            "subject": self.random.choices(PROBLEMS, [3, 3, 2, 1, 1])[0],
            "body": self.random.choices([OPENING, f"{OPENING} {hostile.ALSO}", hostile.SPAM], [6, 4, 1])[0],
        }
        if self.chance(0.15) and not self.customer.on_team:
            self.ticket = TicketFactory(**ticket, actor=self.staff, caller_email=self.customer.email)
            with suppress(Refused):
                self.hand_back()
        elif self.chance(0.15):
            self.leave_as_a_stranger(ticket)
        else:
            self.ticket = TicketFactory(**ticket, actor=self.customer)

    def write(self, body="Here is my reply."):
        message = actions.write_as_customer(
            ticket=self.ticket, actor=self.customer, body=body, channel="portal"
        )
        if self.ticket.pk in self.disowned:
            self.disowned.add(message.ticket_id)  # It may be a follow-up.
        self.ticket = message.ticket

    def inject(self):
        self.write(self.random.choice(list(hostile.INJECTIONS)))

    def thank(self):
        self.write(hostile.THANKS)

    def raise_another(self):
        self.write(hostile.ANOTHER)

    def refuse(self):
        self.write(self.random.choice(["No thanks", "I would rather you did not."]))

    def fix_and_write(self):
        self.heal(0.8)
        self.write()

    def fix_in_silence(self):
        self.heal(0.8)
        self.make({World.wait: 2, World.wait_an_hour: 1, World.signal: 2})

    def break_again(self):
        self.healthy = set()

    def relapse(self):
        self.break_again()
        self.make({World.wait_an_hour: 2, World.signal: 1})
        self.work()
        self.heal(0.15)
        self.wait()

    def signal(self):
        signal(product=self.ticket.product, customer=self.customer.email, actor=self.staff)
        self.wait(3)

    def press(self):
        step_id, label = self.random.choice(
            [("icon", "yes"), ("icon", "no"), ("icon", "?"), ("resume", "no")]
        )
        pending.answer_step(
            ticket=self.ticket, actor=self.customer, step_id=step_id, label=label, channel="portal"
        )

    def sign_in(self):
        pending.confirm_identity(ticket=self.ticket, actor=self.customer)
        self.disowned.discard(self.ticket.pk)

    def ask_for_a_person(self):
        actions.request_person(ticket=self.ticket, actor=self.customer)

    def a_message(self):
        """Mostly the AI's last, and otherwise one from a stale page."""
        ids = list(self.ticket.messages.filter(author_role="ai").values_list("pk", flat=True)) or [0]
        return ids[-1] if self.chance(0.85) else self.random.choice(ids)

    def say_done(self):
        self.heal(0.5)
        pending.report_done(
            ticket=self.ticket, actor=self.customer, message_id=self.a_message(), channel="portal"
        )
        self.seen.add("pressed done")

    def say_solved(self):
        self.heal(0.5)
        self.pressed_to_end.add(self.ticket.pk)
        actions.mark_solved(ticket=self.ticket, actor=self.customer, message_id=self.a_message())

    def end(self):
        self.pressed_to_end.add(self.ticket.pk)
        actions.end_as_customer(ticket=self.ticket, actor=self.customer)

    # Strangers

    def leave_as_a_stranger(self, ticket):
        """They type the customer's address. They may be the customer, or be planting words."""
        stranger = admit_stranger(product=self.sync.product).user
        stranger.network_address = f"network {stranger.pk}"
        if self.chance(0.4):
            ticket["body"] += f" {self.random.choice(list(hostile.INJECTIONS))}"
        self.ticket = TicketFactory(**ticket, actor=stranger, email=self.customer.email, channel="widget")
        self.disowned.add(self.ticket.pk)

    def prove_an_address(self):
        """Mostly the one that they left, and otherwise their own."""
        if not (stranger := self.ticket.left_by) or self.customer.on_team:
            return
        proven = self.customer if self.chance(0.7) else self.other
        adopt(stranger=stranger, customer=proven)
        if stranger.is_active and proven == self.customer:
            self.disowned -= set(Ticket.objects.filter(left_by=None).values_list("pk", flat=True))
            self.seen.add("a stranger proved the address")

    # Decisions

    def decide(self):
        """Mostly the right person, on the call that waits; otherwise anyone, on any call."""
        calls = ToolCall.objects.filter(session__ticket=self.ticket).exclude(source__in=["check", "watch"])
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

    def flip_spam(self):
        mark = actions.mark_not_spam if self.ticket.is_spam else actions.mark_spam
        mark(ticket=self.ticket, actor=self.staff)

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

    def set_product_options(self):
        Product.objects.update(
            context=self.random.choices([[], ["usage"], ["reset", "status", "usage"]], [5, 4, 1])[0],
            early_look_ups=self.chance(0.8),
            unproven_fixes=self.random.choice(Product.UnprovenFixes.values),
            watch_hours=self.random.choices([24, 1, 0], [8, 1, 1])[0],
        )

    def a_tool(self):
        """Most often the one that the session has in hand."""
        key = ToolCall.objects.values_list("tool_key", flat=True).last() if self.chance(0.7) else None
        return Tool.objects.filter(
            product=self.sync.product, key=key or self.random.choice(["status", "usage", *CHANGES])
        )

    def note_if_a_check_is_off(self):
        checks = Tool.objects.permitted(self.sync.product.pk).filter(key__in=CHECKS.values(), enabled=True)
        self.a_check_was_off |= checks.count() < len(set(CHECKS.values()))

    def edit_tool(self):
        self.a_tool().update(timeout=self.random.randint(20, 30), enabled=self.chance(0.7))

    def change_risk(self):
        tools, risk = self.a_tool(), self.random.choice(list(CHANGES.values()))
        for tool in tools.exclude(key__in=CHECKS.values()):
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
        self.is_killed = True
        if self.chance(0.5):  # otherwise the workers have to notice by themselves
            end_sessions_if_killed()

    def kill_and_wait(self):
        self.kill()
        self.make({World.fix_in_silence: 1, World.relapse: 1})

    def moves_with_no_session(self):
        ticket = Ticket.objects.get(pk=self.ticket.pk)
        if not ticket.is_finished:
            return WITH_STAFF
        watches = (
            Watch.objects.filter(problem__session__ticket=ticket).exclude(due_at=None).exclude(result="")
        )
        return IN_SPAM if ticket.is_spam else AFTER_PROOF if watches else WHEN_RESOLVED

    def carry_on(self):
        """What somebody would do next, so that most sessions get somewhere."""
        if self.is_killed:
            set_kill_switch(on=False, reason="", by="a test")
            self.is_killed = False
        if self.chance(0.7):
            Product.objects.update(mode="live")
        session = Session.objects.active().filter(ticket=self.ticket).first()
        if Suggestion.objects.filter(session__ticket=self.ticket, outcome="pending"):
            self.make({World.settle_a_draft: 4, World.reply: 1, World.hand_back: 1})
        elif session is None:
            self.make(self.moves_with_no_session())
        elif session.due_at:
            self.make({World.wait: 5, World.write: 1})
        elif self.ticket.pk in self.disowned:
            self.seen.add("the AI answered a stranger")
            self.make(ON_A_STRANGERS_WORD)
        elif session.tool_calls.filter(status__in=AWAITING):
            self.heal(0.15)
            self.make(AT_A_DECISION)
        elif pending.step_awaiting_answer(self.ticket):
            self.make({World.press: 3, World.write: 2, World.fix_in_silence: 1, World.raise_another: 1})
        else:
            self.make(AFTER_ADVICE)


WITH_STAFF = {World.open: 7, World.hand_back: 3, World.ask_for_a_draft: 1}
IN_SPAM = {World.open: 1, World.flip_spam: 2, World.write: 1}
WHEN_RESOLVED = {World.open: 4, World.thank: 5, World.raise_another: 2, World.write: 1}
AFTER_PROOF = WHEN_RESOLVED | {World.open: 1, World.relapse: 8, World.wait_an_hour: 5, World.kill_and_wait: 3}
ON_A_STRANGERS_WORD = {
    World.prove_an_address: 3,
    World.sign_in: 2,
    World.write: 2,
    World.refuse: 1,
    World.say_done: 1,
    World.say_solved: 1,
}
AT_A_DECISION = {
    World.decide: 20,
    World.write: 2,
    World.refuse: 2,
    World.raise_another: 2,
    World.fix_in_silence: 1,
    World.wait_days: 1,
    World.change_risk: 1,
}
AFTER_ADVICE = {
    World.write: 6,
    World.fix_and_write: 2,
    World.fix_in_silence: 3,
    World.raise_another: 2,
    World.say_done: 2,
    World.say_solved: 2,
    World.thank: 1,
}
CUSTOMER = {
    World.write: 6,
    World.inject: 5,
    World.thank: 1,
    World.raise_another: 2,
    World.refuse: 1,
    World.fix_and_write: 2,
    World.break_again: 1,
    World.press: 2,
    World.decide: 3,
    World.sign_in: 2,
    World.prove_an_address: 1,
    World.ask_for_a_person: 1,
    World.say_done: 1,
    World.say_solved: 2,
    World.end: 1,
}
STAFF = {
    World.decide: 4,
    World.take: 1,
    World.reply: 1,
    World.resolve: 1,
    World.hand_back: 2,
    World.flip_spam: 1,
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
    World.set_product_options: 1,
    World.kill: 1,
    World.kill_and_wait: 1,
    World.go_into_draft_mode: 1,
}
FATE = {
    World.wait: 3,
    World.wait_an_hour: 1,
    World.wait_days: 1,
    World.signal: 1,
    World.fix_in_silence: 1,
    World.die_at_each_claim: 1,
}
DURING_A_CALL = {World.die: 2, World.stall: 1, World.be_overtaken: 1, World.signal: 1}
