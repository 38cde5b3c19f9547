from datetime import timedelta

from django.utils import timezone

from tests.tickets.mail.letters import letter
from tickets.mail import inbox


def test_mail_from_before_the_desk_is_in_no_outcome_and_no_wait(desk, insights, product):
    last_week = timezone.now() - timedelta(days=7)
    answered, _ = (inbox.receive(product=product, raw=letter(), history_from=last_week)[0] for _ in "ab")
    desk.answers(answered.ticket)
    desk.diagnosed()
    desk.for_a_caller()

    page = insights()

    assert list(page.table("Time to first")) == ["AI"]
    assert "in neither time: 1." in page.text
