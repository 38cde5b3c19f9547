from celery import shared_task

from tickets import actions
from tickets.mail import outbox


@shared_task(name="tickets.send_due_mail")
def send_due_mail() -> None:
    outbox.send_due()


@shared_task(name="tickets.tell_followers")
def tell_followers() -> None:
    actions.tell_followers()
