"""With no model, a question in the widget leads to a fix that is proven."""

from agents.demo.service.accounts import cause_problem
from support.models import Product
from tests import widget
from tests.agents.driving import outcomes, work
from tests.agents.portal.browsing import ask, offer_on, send
from tickets.models import Ticket


def test_one_press_after_the_question_is_enough(served):
    product = Product.objects.get(slug="sync")
    widget.switch_on(product)
    frame = widget.customer(product, "newcomer@example.com")
    cause_problem("newcomer@example.com", "slow")
    send(frame, offer_on(frame, ask(frame, product, "My uploads are very slow today.")))
    work()
    assert outcomes(Ticket.objects.get(requester=frame.user)) == ["proven"]
