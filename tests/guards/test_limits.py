"""Past an input limit, every way in names the limit and stores nothing."""

import json

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command

from agents.chats import actions as chats
from agents.folders import load_product
from policies.http_tools import Subject
from policies.trials import try_tool
from support.errors import Refused
from tests.agents.driving import write
from tests.agents.fixing import Sync
from tests.agents.folders.files import write_folder
from tests.factories import TicketFactory
from tests.tickets.attachments.samples import file
from tests.tool_service import Response
from tickets.models import UnsentForm

MB = 2**20
DEEP = "[" * 51 + "]" * 51
FORM_OF_A_TICKET = {"subject": "Hi", "body": "Hi"}


class Doors:
    """Each way in. It sends what is valid but for the changes, and gives the refusal's words."""

    def __init__(self, *, signed_in, api, customer, staff, product, service, folder):
        self.customer, self.product, self.service, self.folder = customer, product, service, folder
        self.portal, self.desk, self.api = signed_in(customer), signed_in(staff), api(customer)
        self.ticket = TicketFactory(actor=customer, product=product)
        self.chat = chats.start(actor=customer, product=product, question="Is it down?")
        self.check = Sync(service, product).add_check()

    def portal_ticket(self, **changes):
        return _refusal(self.portal.post("/tickets/new/", self._ticket(changes)))

    def portal_reply(self, **changes):
        return _refusal(
            self.portal.post(f"/tickets/{self.ticket.pk}/", {"action": "reply", "body": "Hi"} | changes)
        )

    def chat_ticket(self, **changes):
        return _refusal(self.portal.post(f"/ask/{self.chat.pk}/ticket/", self._ticket(changes)))

    def ask(self, body="Hi"):
        return _refusal(self.portal.post("/ask/", {"product": self.product.pk, "question": body}))

    def desk_ticket(self, **changes):
        form = self._ticket(changes) | {"caller_email": "new@example.com"}
        return _refusal(self.desk.post("/desk/tickets/new/", form))

    def desk_reply(self, **changes):
        form = {"action": "reply", "body": "Hi", "seen": self.ticket.events.latest("id").pk} | changes
        return _refusal(self.desk.post(self.ticket.get_absolute_url(), form))

    def desk_note(self, **changes):
        return self.desk_reply(action="note", **changes)

    def api_ticket(self, **changes):
        return self._call("tickets", self._ticket(changes) | {"product": "sync"})

    def api_reply(self, **changes):
        return self._call(f"tickets/{self.ticket.pk}/messages", {"body": "Hi"} | changes)

    def api_draft(self, **changes):
        return self._call("helpdesk/create-issue", {"product": "sync", "draft": FORM_OF_A_TICKET | changes})

    def api_chat(self, body="Hi"):
        return self._call("helpdesk/agent/start", {"product": "sync", "question": body})

    def piped_mail(self, size):
        with pytest.raises(CommandError) as refusal:
            call_command("ingest_mail", "--product=sync", _of_size(self.folder / "mail.eml", size))
        return str(refusal.value)

    def product_folder(self, name, content=None, size=None):
        """The other article is good, and must not be stored either."""
        write_folder(self.folder, {"articles/good.md": "# Good\n\nText.", name: content or ""})
        if size:
            _of_size(self.folder / name, size)
        with pytest.raises(Refused) as refusal:
            load_product(self.folder)
        return str(refusal.value)

    def tool_answer(self, body):
        self.service.routes["/status"] = Response(body=body)
        subject = Subject(email=self.customer.email, name="", customer_id=1, ticket_id=1)
        outcome = try_tool(self.check, subject=subject, arguments={}).outcome
        assert outcome.result is None
        return outcome.error

    def _ticket(self, changes):
        return FORM_OF_A_TICKET | {"product": self.product.pk} | changes

    def _call(self, route, data):
        return _refusal(self.api.post(f"/api/{route}", data, "multipart" if "files" in data else "json"))


def _refusal(response):
    assert response.status_code in (400, 429)
    return response.text


def _of_size(path, size):
    with path.open("wb") as sparse:
        sparse.truncate(size)
    return path


def files(*sizes):
    return [file(content=bytes(size)) for size in sizes]


def runbook(steps):
    return json.dumps(
        {"key": "a", "title": "A", "steps": [{"id": f"s{n}", "say": "A"} for n in range(steps)]}
    )


NEW = ["portal_ticket", "chat_ticket", "desk_ticket", "api_ticket"]
REPLIES = ["portal_reply", "desk_reply", "desk_note", "api_reply"]
QUESTIONS = ["ask", "api_chat"]
EVERY_TEXT = [*NEW, *REPLIES, *QUESTIONS, "api_draft"]
FOLDER = ["product_folder"]

# The refusal's words, the ways in, and what is sent. A mail's text is cut to fit: see tests/tickets/mail.
LIMITS = {
    "subject": ("the limit is 500", [*NEW, "api_draft"], lambda: {"subject": "s" * 501}),
    "message": ("the limit is 100,000", EVERY_TEXT, lambda: {"body": "m" * 100_001}),
    "huge message": ("100,000 characters", ["portal_reply", "api_reply"], lambda: {"body": "m" * 3 * MB}),
    "attachment": ("limit of 25 MB", ["desk_note"], lambda: {"files": files(1, 25 * MB + 1)}),
    "attachments": ("the limit is 20", [*NEW, *REPLIES], lambda: {"files": files(*[1] * 21)}),
    "mail": ("limit of 50 MB", ["piped_mail"], lambda: {"size": 50 * MB + 1}),
    "imported file": ("limit of 100 MB", FOLDER, lambda: {"name": "articles/a.md", "size": 100 * MB + 1}),
    "tool response": ("larger than 1 MB", ["tool_answer"], lambda: {"body": "a" * (MB + 1)}),
    "runbook": ("the limit is 500", FOLDER, lambda: {"name": "runbooks/a.json", "content": runbook(501)}),
    "JSON request": ("50 levels", ["api_ticket", "api_chat"], lambda: {"body": json.loads(DEEP)}),
    "JSON answer": ("50 levels", ["tool_answer"], lambda: {"body": DEEP}),
    "JSON file": ("50 levels", FOLDER, lambda: {"name": "runbooks/a.json", "content": DEEP}),
    "JSON line": ("50 levels", FOLDER, lambda: {"name": "articles/a.jsonl", "content": DEEP}),
    "YAML depth": ("50 levels", FOLDER, lambda: {"name": "runbooks/a.yaml", "content": DEEP}),
    "YAML alias": ("YAML aliases", FOLDER, lambda: {"name": "runbooks/a.yaml", "content": "a: &a 1\nb: *a"}),
}
CUSTOMERS_WRITES = ["portal_ticket", "portal_reply", "chat_ticket", "api_ticket", "api_reply", "api_draft"]


@pytest.fixture
def doors(signed_in, api, customer, staff, product, service, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    people = {"signed_in": signed_in, "api": api, "customer": customer, "staff": staff}
    return Doors(**people, product=product, service=service, folder=tmp_path)


def stored(doors):
    """Apart from the text that a refused form keeps for its writer."""
    rows = {model.__name__: model.objects.count() for model in apps.get_models() if model is not UnsentForm}
    return rows, list(doors.folder.glob("files/**/*"))


def refuses(doors, door, words, **sent):
    before = stored(doors)
    assert words in getattr(doors, door)(**sent), door
    assert stored(doors) == before, door


@pytest.mark.parametrize("limit", LIMITS)
def test_past_a_limit(doors, limit):
    words, ways_in, sent = LIMITS[limit]

    for door in ways_in:
        refuses(doors, door, words, **sent())


def test_sixty_writes_a_minute_count_together_wherever_they_are_made(doors):
    for _ in range(29):  # the ticket and the chat were the first two
        write(doors.ticket, "Hello?")
        chats.start(actor=doors.customer, product=doors.product, question="Is it down?")

    for door in [*CUSTOMERS_WRITES, *QUESTIONS]:
        refuses(doors, door, "60 writes a minute")
