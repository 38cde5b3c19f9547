"""Makes history through the real actions, and reads the page that reports it."""

from datetime import datetime, timedelta

from bs4 import BeautifulSoup
from django.db.models import F
from django.urls import reverse

from agents.diagnosis.pending import answer_step
from support.models import Product
from tests.agents.driving import proposal, reply, work
from tests.factories import TicketFactory
from tickets import actions
from tickets.actions import ratings, silence
from tickets.models import Event, Ticket


class Desk:
    def __init__(self, claude, sync, staff):
        self.claude, self.sync, self.staff = claude, sync, staff

    def diagnosed(self, *outputs, **fields):
        self.sync.state = "paused"
        self.claude.script(*(outputs or [proposal()]))
        ticket = TicketFactory(**{"product": self.sync.product} | fields)
        work()
        return ticket

    def for_a_caller(self, **fields):
        caller = {"product": self.sync.product, "actor": self.staff, "caller_email": "caller@example.com"}
        return TicketFactory(**caller | fields)

    def says(self, ticket, reading, **changes):
        self.claude.script(proposal(reading=reading, **changes))
        reply(ticket, f"My reply: {reading}")
        return ticket

    def fixes(self, ticket):
        self.sync.state = "healthy"
        return self.says(ticket, "fixed")

    def presses(self, ticket, label):
        answer_step(ticket=ticket, actor=ticket.requester, step_id="icon", label=label, channel="portal")
        work()
        return ticket

    def customer(self, action, ticket):
        action(ticket=ticket, actor=ticket.requester)
        return ticket

    def team(self, action, ticket, **given):
        action(ticket=ticket, actor=self.staff, **given)
        return ticket

    def answers(self, ticket, body="Which version is it?"):
        return self.team(actions.reply, ticket, body=body, awaits_customer=True)


def falls_silent(ticket):
    Product.objects.update(remind_after_days=3, close_after_days=4)
    for _ in ("reminded", "closed"):
        Event.objects.filter(ticket=ticket).update(created_at=F("created_at") - timedelta(days=5))
        silence.chase()
    return ticket


def rate(ticket, score):
    ratings.rate(ticket=ticket, actor=ticket.requester, score=score)


def opened_at(ticket, moment):
    Ticket.objects.filter(pk=ticket.pk).update(created_at=datetime.fromisoformat(moment))
    return ticket


def words(element):
    return " ".join(element.get_text().split())


class Page:
    def __init__(self, browser, query):
        self.response = browser.get(reverse("insights"), query)
        self.html = BeautifulSoup(self.response.text, "html.parser").select_one(".insights")
        self.text = words(self.html)

    def section(self, heading):
        return self.html.find("h2", string=lambda text: text.startswith(heading)).parent

    def table(self, heading, place=0):
        """Each row's heading, and its cells but for the bar."""
        rows = self.section(heading).select("table")[place].select("tbody tr, tfoot tr")
        return {
            next(row.th.stripped_strings): [words(cell) for cell in row.select("td") if cell.string]
            for row in rows
        }

    def counts(self, heading, place=0):
        """The first number of each row, where it is not 0."""
        return {name: int(cells[0]) for name, cells in self.table(heading, place).items() if cells[0] != "0"}

    def headline(self, name):
        return words(self.html.find("dt", string=name).find_next_sibling("dd"))
