from celery import shared_task
from django.core.management import call_command

from support import actions, pulse


@shared_task(name="support.pulse")
def record_pulse() -> None:
    pulse.record()


@shared_task(name="support.clear_sessions")
def clear_sessions() -> None:
    """An expired sign-in may still hold an unsent draft. Expired API tokens go too."""
    call_command("clearsessions")
    actions.delete_expired_tokens()
