import pytest
from django.core.management import call_command

from agents import audit
from agents.models import Session
from tests.agents.conftest import approver
from tests.agents.driving import let_pass, work
from tests.recipes import ledger
from tests.recipes.stripe import KEY, Stripe
from tickets.models import Ticket

__all__ = ["approver"]


@pytest.fixture
def stripe(service, monkeypatch):
    monkeypatch.setenv("TOOL_SECRET_STRIPE", KEY)
    return Stripe(service)


class Desk:
    """Has the recipe loaded. It is used through the API, and the worker's turns follow each request."""

    def __init__(self, *, api, claude, stripe, customer, approver, folder):
        self.api, self.claude, self.stripe = api, claude, stripe
        self.customer, self.approver, self.folder = customer, approver, folder
        self.files = ledger.recipe_files()

    def load(self, *replacements):
        """Each replacement is a text in product.yaml, and what an admin writes in its place."""
        for old, new in replacements:
            assert old in self.files["product.yaml"]
            self.files["product.yaml"] = self.files["product.yaml"].replace(old, new)
        call_command("load_product", ledger.write_folder(self.folder, self.files, self.stripe.service.url))

    def charge_twice(self, *amount, **fields):
        return ledger.charge_twice(self.stripe, self.customer.email, *amount, **fields)

    def open(self, customer=None):
        response = self.api(customer or self.customer).post("/api/tickets", ledger.COMPLAINT)
        return Ticket.objects.get(pk=response.json()["id"])

    def complain(self, *to_refund):
        """With no runbook, the model asks to refund these charges in turn."""
        if ledger.RUNBOOK in self.files:
            self.claude.script(ledger.diagnosis())
        else:
            self.claude.script(*map(ledger.refunding, to_refund))
        ticket = self.open()
        work()
        return ticket

    def awaiting_approval(self):
        return self.api(self.approver).get("/api/tool-calls?status=awaiting_approval").json()["results"]

    def approve(self):
        [call] = self.awaiting_approval()
        response = self.api(self.approver).post(f"/api/tool-calls/{call['id']}/approve")
        work()
        return response

    def wait(self):
        """Lets the time pass after which a check is tried again."""
        while Session.objects.exclude(due_at=None).exists():
            let_pass(20)
            work()


@pytest.fixture
def unloaded(api, claude, stripe, customer, approver, tmp_path):
    yield Desk(api=api, claude=claude, stripe=stripe, customer=customer, approver=approver, folder=tmp_path)
    assert audit.violations() == []


@pytest.fixture
def by_model(unloaded):
    del unloaded.files[ledger.RUNBOOK]
    unloaded.load()
    return unloaded


@pytest.fixture
def by_runbook(unloaded):
    unloaded.load()
    return unloaded


@pytest.fixture(params=["by_model", "by_runbook"])
def desk(request, db):
    return request.getfixturevalue(request.param)
