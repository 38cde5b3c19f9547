"""Plays a story from any position, through routes and names that every release has."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db.models import Max
from django.test import Client
from rest_framework.test import APIClient

from agents.chats import actions as chats
from agents.models import Chat, Escalation, Session, Suggestion, ToolCall, Trial
from agents.runner import run_turn
from knowledge.models import Article
from policies.models import Tool
from support.models import User
from tests.agents.fixing import Sync
from tests.factories import ArticleFactory, ProductFactory, TicketFactory, UserFactory
from tests.shipping.sessions.stories import AT_ONCE, INTERRUPTIONS, LOST, SOON, STORIES
from tests.tool_service import Response
from tickets import actions as desk
from tickets.models import Message, Ticket

SECOND = timedelta(seconds=1)


class Clock(datetime):
    """Stands in for `datetime` in `django.utils.timezone`, so that the stored sessions never grow old."""

    time = None

    @classmethod
    def now(cls, tz=None):
        cls.time += timedelta(milliseconds=1)
        return cls.time


@dataclass
class Position:
    """What a conversation keeps outside the database."""

    story: str
    session_id: int = 0
    time: str = ""
    moves: int = 0
    answers: int = 0
    interruption: str = ""  # The reading of an extra message, until the model has given it.
    is_mended: bool = False
    requests: list = field(default_factory=list)


class Conversation:
    def __init__(self, position, claude, service):
        self.at, self.story, self.service = position, STORIES[position.story], service
        self.moves = [each for each in self.story.script if isinstance(each, tuple)]
        self.answers = [each for each in self.story.script if not isinstance(each, tuple)]
        self.prompts = []
        self.admin = User.objects.get(role="admin")
        if position.session_id:
            self.ticket = Ticket.objects.filter(sessions=position.session_id).first()
        else:
            self._open()
        claude.otherwise = self._answer
        service.routes |= {"/status": self._serve, "/relink": self._serve}

    @property
    def session(self):
        return (
            self.ticket.sessions.latest("id") if self.ticket else Session.objects.get(pk=self.at.session_id)
        )

    def play(self, after_each_move=lambda: None):
        for move in self.moves[self.at.moves :]:
            previous = self.moves[self.at.moves - 1] if self.at.moves else None
            if move != AT_ONCE and previous not in (AT_ONCE, SOON):
                self._work(wait=move != SOON)
            if not self.session.is_active and self.story.kind != "draft":
                return
            getattr(self, move[0])(*move[1:])
            self.at.moves += 1
            after_each_move()
        self._work(wait=True)

    def interrupt(self, interruption):
        if interruption in INTERRUPTIONS:
            self.write()
            self.at.interruption = interruption
        elif interruption:
            getattr(self, interruption)()

    def play_to_the_end(self):
        """Gives what the customer, the model and the service got on the way, and how it ended."""
        Clock.time = datetime.fromisoformat(self.at.time) + SECOND
        messages = Message.objects.filter(ticket=self.ticket).exclude(author_role="customer")
        last, sent = messages.aggregate(last=Max("id", default=0))["last"], len(self.at.requests)
        self.play()
        return {
            "messages": [
                [each.body, each.offers_solution, [citation["key"] for citation in each.citations]]
                for each in messages.filter(pk__gt=last)
            ],
            "model_calls": len(self.prompts),
            "requests": self.at.requests[sent:],
            **self.ending(),
        }

    def ending(self):
        session = self.session
        if draft := Suggestion.objects.filter(session=session).first():
            return {"ending": draft.outcome, "detail": draft.body}
        if escalation := Escalation.objects.filter(session=session).first():
            return {"ending": escalation.reason, "detail": escalation.detail}
        if trial := Trial.objects.filter(session=session).first():
            found = [trial.findings[name] for name in ("searched_for", "repaired", "effects")]
            return {"ending": session.status, "detail": found}
        return {"ending": session.status, "detail": session.evidence and session.evidence.fix}

    def _work(self, *, wait):
        for _ in range(20):
            session = self.session
            if session.due_at is None or (session.due_at > Clock.time and not wait):
                return
            Clock.time = max(Clock.time, session.due_at, session.lease_until or Clock.time) + SECOND
            run_turn(session.pk)
        raise AssertionError("The session never came to rest.")

    def _answer(self, request):
        self.prompts.append(request)
        if reading := self.at.interruption:
            self.at.interruption = ""
            return INTERRUPTIONS[reading]
        self.at.answers += 1
        # An interruption can take the conversation past the end of its script.
        return next(iter(self.answers[self.at.answers - 1 :]), LOST)

    def _serve(self, request):
        statuses = self.story.statuses.get(request.path, [])[self.at.requests.count(request.path) :]
        self.at.requests.append(request.path)
        if statuses and statuses[0] != 200:
            return Response(statuses[0], headers={"Retry-After": "5"}) if statuses[0] else None
        self.at.is_mended |= request.path == "/relink"
        return {"state": "healthy" if self.at.is_mended else "paused"}

    def _open(self):
        story, product, customer = self.story, ProductFactory(), UserFactory()
        ArticleFactory(product=product, key="sync_paused")
        ArticleFactory(product=product, key="quota", title="The storage quota is full", body="Empty the bin.")
        sync, text = Sync(self.service, product), "My files stopped syncing, and the tray icon is grey."
        if story.check:
            sync.add_check()
        if story.risk:
            sync.add_relink(story.risk)
        if story.runbook:
            sync.add_runbook(story.runbook)

        self.ticket = None
        if story.kind == "chat":
            chats.start(actor=customer, product=product, question=text)
        elif story.kind == "trial":
            _browser(self.admin).post("/admin/playground/", {"product": product.pk, "text": text})
        elif story.kind == "draft":
            self.ticket = TicketFactory(product=product, actor=self.admin, caller_email=customer.email)
            self._press_on_the_desk("draft")
        else:
            channel = "mail" if story.kind == "mail" else "portal"
            self.ticket = TicketFactory(product=product, actor=customer, channel=channel)
        self.at.session_id = Session.objects.latest("id").pk

    def _press_on_the_desk(self, action):
        form = {"action": action, "seen": self.ticket.events.latest("id").pk}
        _browser(self.admin).post(self.ticket.get_absolute_url(), form)

    # The moves.

    def at_once(self):
        pass

    soon = at_once

    def mend(self):
        self.at.is_mended = True

    def write(self):
        ticket, body = self.ticket, "Here is some news."
        desk.write_as_customer(ticket=ticket, actor=ticket.requester, body=body, channel=ticket.channel)

    def press(self, step, answer):
        _post(self.ticket.requester, f"/api/tickets/{self.ticket.pk}/answer", step=step, answer=answer)

    def decide(self, decision):
        call = ToolCall.objects.filter(session__ticket=self.ticket).exclude(source="check").last()
        if call:
            actor = self.admin if call.risk == "high" else self.ticket.requester
            _post(actor, f"/api/tool-calls/{call.pk}/{decision}")

    def sign_in(self):
        _browser(self.ticket.requester).get(f"/tickets/{self.ticket.pk}/confirm/")

    def ask_for_a_person(self):
        desk.request_person(ticket=self.ticket, actor=self.ticket.requester)

    def mark_solved(self):
        desk.mark_solved(ticket=self.ticket, actor=self.ticket.requester)

    def take(self):
        desk.take(ticket=self.ticket, actor=self.admin)

    def overrule(self):
        self.ask_for_a_person()
        desk.hand_back(ticket=self.ticket, actor=self.admin)

    def edit_article(self):
        article = Article.objects.get(product=self.ticket.product, key="sync_paused")
        article.body = article.body.replace("choose Resume", "choose Continue")
        article.save()

    def send(self):
        if draft := Suggestion.objects.filter(session=self.session).first():
            self._press_on_the_desk(f"send-draft:{draft.pk}")

    def accept(self):
        chat = Chat.objects.get(pk=self.at.session_id)
        chats.resume(chat=chat, actor=chat.customer, prompt_id=chat.prompt_id, accept=True)


def _browser(user):
    browser = Client()
    browser.force_login(user)
    return browser


def _post(user, url, **body):
    client = APIClient()
    client.force_authenticate(user)
    client.post(url, body, format="json")


def point_tools_at(service):
    """The service has another port in each run. Calls follow, or their tools would count as edited."""
    for tool in Tool.objects.exclude(url=""):
        calls = ToolCall.objects.filter(fingerprint=tool.fingerprint)
        tool.url = f"{service.url}/{tool.key}"
        Tool.objects.filter(pk=tool.pk).update(url=tool.url)
        calls.update(fingerprint=tool.fingerprint)
