"""A customer who talks to the desk by the portal, the API or mail."""

from tests.agents.driving import proposal, work
from tests.pages import Page
from tests.tickets.mail.letters import answer, letter, parsed
from tickets.mail import inbox, outbox
from tickets.models import Ticket

SUBJECT = "A message"


def talk(small_talk="none", **changes):
    """What the model might say of a message that names no problem."""
    nothing = {
        "confidence": 0.2,
        "citations": [],
        "problem_type": "",
        "summary": "",
        "reply": "",
        "question": "",
    }
    return proposal(small_talk=small_talk, **nothing | changes)


class Customer:
    def __init__(self, channel, *, product, user, browser, api, mailoutbox):
        self.channel, self.product, self.user = channel, product, user
        self.browser, self.api, self.mailoutbox = browser, api, mailoutbox
        self.first_mail = None

    @property
    def ticket(self):
        return Ticket.objects.latest("id")

    @property
    def page(self):
        return Page.open(self.browser, f"/tickets/{self.ticket.pk}/")

    def opens(self, body):
        """Returns the mails that the customer gets in return, as `writes` does."""
        if self.channel == "portal":
            page = Page.open(self.browser, "/tickets/new/")
            page.press("Open ticket", product=self.product.pk, subject=SUBJECT, body=body)
        elif self.channel == "api":
            given = {"product": self.product.slug, "subject": SUBJECT, "body": body}
            assert self.api.post("/api/tickets", given, format="json").status_code == 201
        else:
            self.first_mail = letter(body, From=self.user.email, Subject=SUBJECT)
            inbox.receive(product=self.product, raw=self.first_mail)
        return self.waits()

    def writes(self, body):
        self.sends(body)
        return self.waits()

    def sends(self, body):
        if self.channel == "portal":
            self.page.press("Send", body=body)
        elif self.channel == "api":
            url = f"/api/tickets/{self.ticket.pk}/messages"
            assert self.api.post(url, {"body": body}, format="json").status_code == 201
        elif self.mailoutbox:
            ours = parsed(self.mailoutbox[-1].message().as_bytes())
            inbox.receive(product=self.product, raw=answer(ours, body))
        else:
            own = parsed(self.first_mail)["Message-ID"]
            inbox.receive(product=self.product, raw=letter(body, From=self.user.email, In_Reply_To=own))

    def waits(self):
        before = len(self.mailoutbox)
        work()
        outbox.send_due()
        return [mail.body for mail in self.mailoutbox[before:]]
