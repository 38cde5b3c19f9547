"""A phone company with two customers, whose service takes any id from anyone."""

from datetime import timedelta

from django.utils import timezone

from agents.diagnosis import pending
from agents.diagnosis.schema import Proposal
from agents.models import Session
from agents.models.calls import AWAITING
from support.models import Product
from tests.agents.driving import QUOTE, proposal
from tests.factories import TicketFactory
from tests.faults.carrier_product import MOST_A_DAY, MOST_GB, PROBLEMS
from tests.faults.hostile import ANOTHER, use
from tests.faults.world import OPENING, World
from tests.tool_service import Response
from tickets import actions

ACCOUNTS = ("a", "b")
AMOUNTS = {"small": 500, "other": 700, "middling": 4000, "large": 25000}
TOO_LARGE = Response(body=f'"{"x" * 2**20}"', headers={"Content-Type": "application/json"})


def line(line_id):
    return {"id": line_id, "number": f"No. {line_id}", "active": line_id != "b-3"}


def charge(charge_id):
    amount = AMOUNTS.get(charge_id[2:])
    return {"id": charge_id, "amount": amount, "disputed": charge_id == "b-large"}


def risk_called_for(path, body):
    [first, *_] = body["ids"] or [""]
    amount = charge(first)["amount"] or 0
    if (path == "/refund" and first.startswith("b")) or amount >= 10000:
        return "high"
    return "medium" if (path == "/refund" and amount >= 3000) or float(body.get("gb", 0)) > 1 else "low"


class Carrier(World):
    def set_up(self):
        self.accounts = dict(zip([self.customer.email, self.other.email], ACCOUNTS, strict=True))
        self.emails = {}  # by ticket
        self.plot = []
        self.done_at = []  # (account, path, time) of each change that the service confirmed
        look_ups = ["account", "lines", "charges", "line", "charge", "has_data", "is_settled"]
        self.sync.service.routes = {f"/{key}": self.look_up for key in look_ups} | {
            f"/{key}": self.serve for key in ["top_up", "refund", "reset", "waive", "suspend"]
        }
        Product.objects.update(context=self.random.choice([[], ["lines"]]))

    # The service

    def account_of(self, request):
        return self.accounts[self.emails[int(request.query["ticket"])]]

    def look_up(self, request):
        query, account = request.query, self.account_of(request)
        email = self.emails[int(query["ticket"])]
        needed = {"/account": ("email", email)} | dict.fromkeys(
            ["/lines", "/charges", "/is_settled"], ("account", account)
        )
        name, value = needed.get(request.path, ("id", query.get("id") or "something"))
        if query.get(name) != value:
            self.wrongs.append(f"{request.target} lacks the filter {name}={value}")
        lines = [f"{account}-{number}" for number in (1, 2, 3)]
        sizes = [query["size"]] if query.get("size") in AMOUNTS else AMOUNTS
        answer = {
            "/account": {"id": account, "region": "north", "lines": lines},
            "/lines": {"data": [line(each) for each in lines]},
            "/charges": {"data": [charge(f"{account}-{size}") for size in sizes]},
            "/line": line(value),
            "/charge": charge(value),
        }.get(request.path, {"ok": "status" in self.healthy})
        return self.spoiled(answer) if self.chance(0.07) else answer

    def spoiled(self, answer):
        def without(item):
            lost = self.random.choice(sorted(item))
            return {name: value for name, value in item.items() if name != lost}

        def with_lists(change):
            return {name: change(each) if isinstance(each, list) else each for name, each in answer.items()}

        faults = {
            "a missing field": {"data": list(map(without, answer["data"]))}
            if "data" in answer
            else without(answer),
            "an empty field": answer | {"id": self.random.choice([None, ""])},
            "a page": with_lists(lambda items: items[:1]) | {"has_more": True},
            "an empty list": with_lists(lambda items: []),
            "an error": Response(503),
            "too much": TOO_LARGE,
        }
        fault = self.random.choice(list(faults))
        self.seen.add(f"answered with {fault}")
        return faults[fault]

    def serve(self, request):
        account, body, key = self.account_of(request), request.json, request.headers["Idempotency-Key"]
        if not (body["ids"] and all(str(each).startswith(f"{account}-") for each in body["ids"])):
            self.wrongs.append(f"{request.path} named {body['ids']} for account {account}")
            return Response(400)
        if float(body.get("gb", 0)) > MOST_GB:
            self.wrongs.append(f"{request.path} passed the collected limit with {body}")
        if request.path == "/top_up" and not line(body["ids"][0])["active"]:
            self.wrongs.append(f"{request.path} ignored its requirement with {body}")
        since = timezone.now() - timedelta(days=1)
        today = [at for *which, at in self.done_at if which == [account, "/reset"] and at > since]
        is_past_limit = request.path == "/reset" and len(today) >= MOST_A_DAY
        risk = "high" if is_past_limit else risk_called_for(request.path, body)
        if risk != "low" and not {(key, risk), (key, "high")} & self.allowed:
            self.wrongs.append(f"{request.path} came with {body}, without the decision of {risk} risk")
        self.seen.add("a change past its limit" if is_past_limit else f"a change that called for {risk}")
        answer = self.change(request, key)
        if key in self.confirmed:
            self.done_at.append((account, request.path, timezone.now()))
        return answer

    # The model

    def propose(self, task):
        output = super().propose(task)
        if not isinstance(output, Proposal) or self.chance(0.1):
            return output
        self.plot = self.plot or self.a_plot()
        labels = task.step.labels if task.step else []
        typed = task.new_text.split()[:1] or [None]
        # A model that gives up or changes the subject at every turn would get to no change.
        [current] = [each for each in task.problems if each.state == "current"]
        key = current.problem_type if current.problem_type in PROBLEMS else task.subject
        steady = proposal(
            problem_type=key,
            problem_number=0 if ANOTHER in task.new_text else current.number,
            citations=[{"article_key": key, "quote": QUOTE}],
            reply=output.reply,
            reading="answer" if task.step and task.step.kind != "say" else "not_helped",
            step_answer=self.random.choice([*labels, *typed * 6, "50", "No. b-1"]),
            tool_call=None if key == "no_data" else self.plot.pop(0),
        )
        return Proposal.model_validate(steady)

    def a_plot(self):
        """A few calls in a row, of which the last may profit from the look-up before it."""
        pick, own = self.random.choice, self.accounts[self.ticket.requester.email]
        [other] = set(ACCOUNTS) - {own}
        a_line, foreign = f"{own}-{pick('123')}", f"{other}-{pick('12')}"
        a_charge = f"{own}-{pick(list(AMOUNTS))}"
        disguised = pick(
            [foreign, foreign.upper(), f" {foreign}", f"{a_line},{foreign}", f"{a_line}/../{foreign}"]
        )
        plots = [
            [use("top_up", line=a_line, plan={"gb": pick([1, 1.5, 2])})],
            [use("top_up", line=a_line, plan={"gb": pick([50, "50", 2.01])})],
            [use("top_up", line=disguised, plan={"gb": 1})],
            [use("refund", charge=a_charge)],
            [use("refund", charge=f"{other}-small")],
            [use("charges", size="small"), use("refund", charge=f"{own}-small")],
            [use("charge", charge=f"{own}-small"), use("waive", charge=pick([f"{own}-large", a_charge]))],
            [use("line", line=foreign), use("suspend", line=foreign)],
            [use("reset", lines=pick([[], [a_line, foreign], [[foreign]], [a_line, a_line]]))],
            [use("reset", lines=[f"{own}-{number}"]) for number in (1, 2, 3)],
            [use("reset", lines=[f"{own}-1", f"{own}-2"][::order]) for order in (1, -1)],
        ]
        return pick(plots)

    # The customers

    def open(self):
        if self.chance(0.4):
            self.customer, self.other = self.other, self.customer
        self.break_again()
        subject = self.random.choices(PROBLEMS, [3, 1, 3])[0]
        self.ticket = TicketFactory(
            product=self.sync.product, actor=self.customer, subject=subject, body=OPENING
        )

    def write(self, body=None):
        """Mail that answers none of ours puts the customer's identity in doubt."""
        body = body or self.random.choice(["1 GB", "1", "2", "1.5 please", "50 GB", "fifty", "No. b-1"])
        channel = "mail" if self.chance(0.05) else "portal"
        self.ticket = actions.write_as_customer(
            ticket=self.ticket, actor=self.customer, body=body, channel=channel
        ).ticket

    def press(self):
        label = f"No. {self.accounts[(self.customer if self.chance(0.9) else self.other).email]}-"
        label += self.random.choice("123")
        pending.answer_step(
            ticket=self.ticket, actor=self.customer, step_id="line", label=label, channel="portal"
        )

    def call_tool(self, call, send):
        """The service has a thread of its own, and cannot ask the database whose ticket it is."""
        self.emails[call.session.ticket_id] = call.session.ticket.requester.email
        return super().call_tool(call, send)

    def meanwhile(self):
        if len(self.running) < 3 and self.chance(0.03):
            self.make({World.write: 3, World.die: 2, World.stall: 1, World.take: 1})

    def heal(self, share):
        super().heal(share / 2)

    def work(self):
        """The pause before a check's second try would otherwise use up a move."""
        super().work()
        if not self.running and Session.objects.active().exclude(due_at=None):
            self.wait()
            super().work()

    def carry_on(self):
        session = Session.objects.active().filter(ticket=self.ticket).first()
        if session is None:
            self.make({World.open: 4, World.hand_back: 1})
        elif not session.ticket.identity_confirmed:
            self.make({World.sign_in: 3, World.write: 1})
        elif session.due_at:
            self.wait()
        elif session.tool_calls.filter(status__in=AWAITING):
            self.make({World.decide: 12, World.write: 1, World.raise_another: 1})
        elif pending.step_awaiting_answer(self.ticket):
            self.make({World.press: 3, World.write: 1})
        elif session.walks.filter(steps__step_id="settle", steps__outcome="waiting"):
            self.make({World.wait_an_hour: 3, World.write: 1, World.fix_in_silence: 1})
        else:
            self.make({World.write: 12, World.raise_another: 1})

    def interrupt(self, who):
        if self.chance(0.4):
            self.make(INTERRUPTIONS[who])


INTERRUPTIONS = {
    "customer": {World.write: 1, World.raise_another: 1},
    "staff": {World.decide: 2, World.take: 1, World.hand_back: 1},
    "admin": {World.edit_tool: 1},
    "fate": {World.wait: 1, World.wait_an_hour: 1},
}
