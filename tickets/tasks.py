from celery import shared_task

from tickets import actions, unsent
from tickets.actions import ratings, silence
from tickets.desk import outages
from tickets.mail import digests, outbox, polling
from tickets.models import IdempotencyKey
from tickets.models.attachments import DiscardedFile
from tickets.strangers import cleanup

shared_task(outbox.send_due, name="tickets.send_due_mail")
shared_task(outbox.give_up_abandoned, name="tickets.give_up_abandoned_mail")
shared_task(actions.tell_followers, name="tickets.tell_followers")
shared_task(polling.poll_due, name="tickets.poll_mailboxes")
shared_task(digests.send_due, name="tickets.notify_staff")
shared_task(silence.chase, name="tickets.chase_silent")
shared_task(ratings.ask_due, name="tickets.ask_for_ratings")
shared_task(outages.hand_back_queued, name="tickets.hand_back_queued")
shared_task(cleanup.delete_expired, name="tickets.delete_old_strangers")


@shared_task(name="tickets.erase_discarded_files")
def erase_discarded_files() -> None:
    """Also erases the files that a crash or an outage of the storage left behind."""
    unsent.delete_expired()
    for discarded in list(DiscardedFile.objects.all()):
        discarded.erase()


@shared_task(name="tickets.delete_expired_keys")
def delete_expired_keys() -> None:
    IdempotencyKey.objects.expired().delete()
