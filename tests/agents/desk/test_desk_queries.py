"""The desk's two pages at their costliest, with every feature on one ticket."""

from django.core.files.base import ContentFile
from pytest_django.asserts import assertContains

from agents.diagnosis.drafts import actions as drafts
from agents.evaluation.calibration import actions as marking
from agents.models import Diagnosis
from tests.agents.driving import proposal, work
from tests.factories import ArticleFactory
from tickets import actions
from tickets.actions import ratings
from tickets.models import Channel, IncomingMail


def test_a_ticket_with_everything_costs_15_queries_and_its_queue_8(
    proven, claude, ticket, customer, admin, signed_in, django_assert_max_num_queries
):
    ticket.refresh_from_db()
    ratings.rate(ticket=ticket, actor=customer, score="good", comment="Quick")
    for n in range(3):
        log = ContentFile(b"Log", "sync.log")
        message = actions.write_as_customer(
            ticket=ticket, actor=customer, body="Again", channel=Channel.MAIL, files=[log]
        )
        if ticket.has_unread_reply:
            actions.reopen(ticket=ticket)
        IncomingMail.objects.create(product=ticket.product, fingerprint=str(n), message=message)
    actions.add_tags(ticket=ticket, actor=admin, names="billing, vip")
    actions.take(ticket=ticket, actor=admin)
    actions.publish(ticket=ticket, actor=admin, title="Outage")
    claude.script(proposal())
    drafts.request(ticket=ticket, actor=admin)
    work()
    right = ArticleFactory(product=ticket.product)
    for diagnosis in Diagnosis.objects.all():
        marking.mark(diagnosis=diagnosis, actor=admin, verdict=marking.Verdict.WRONG, article=right)
    desk = signed_in(admin)

    with django_assert_max_num_queries(15):
        page = desk.get(ticket.get_absolute_url())
    for part in (
        "Evidence",
        "sync.log",
        "By mail",
        "Quick",
        "untag:vip",
        "Suggested reply",
        "dismiss-thanks",
        "Right article",
    ):
        assertContains(page, part)
    with django_assert_max_num_queries(8):
        assertContains(desk.get("/desk/?tag=vip&q=again"), ticket.subject)
