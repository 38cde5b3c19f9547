import pytest

from agents.diagnosis.pending import answer_step
from tests.agents.api.calling import Caller
from tests.agents.driving import proposal, reply, work
from tests.agents.fixing import MARKUP, Sync, last_call, using
from tests.agents.long_walk import LongWalk
from tests.agents.phone_lines import PhoneLines
from tests.factories import ArticleFactory, TicketFactory, UserFactory


@pytest.fixture
def article(product):
    return ArticleFactory(product=product, key="sync_paused")


@pytest.fixture
def ticket(article, customer):
    return TicketFactory(product=article.product, actor=customer)


@pytest.fixture
def sync(service, product):
    return Sync(service, product)


@pytest.fixture
def phones(service, product):
    return PhoneLines(service, product)


@pytest.fixture
def long_walk(claude, phones, ticket):
    return LongWalk(claude, phones, ticket)


@pytest.fixture
def ann(api, customer, article, monkeypatch):
    """The customer's API client. The worker takes its turns whenever a request pauses for it."""
    monkeypatch.setattr("agents.api.waiting.pause", lambda seconds: work())
    return Caller(api(customer))


@pytest.fixture
def approver(db):
    return UserFactory(role="staff", name="Ash", approves_tool_calls=True)


@pytest.fixture
def waiting(claude, ticket, sync):
    """waiting(risk) is a call that waits for a decision. Its arguments and its result hold markup."""

    def propose(risk):
        sync.add_relink(risk)
        claude.script(using(arguments={"device": MARKUP}))
        work()
        return last_call()

    return propose


@pytest.fixture
def asked(claude, ticket, sync):
    """The check has failed, and the runbook is at its first question."""
    sync.add_check()
    sync.add_runbook()
    claude.script(proposal())
    work()


@pytest.fixture
def proven(asked, claude, sync, ticket):
    """The customer has followed the runbook, and the check passes."""
    answer_step(ticket=ticket, actor=ticket.requester, step_id="icon", label="yes", channel="portal")
    work()
    sync.state = "healthy"
    claude.script(proposal(reading="fixed"))
    reply(ticket, "It works now")
