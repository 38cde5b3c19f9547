from celery import shared_task
from django.core.management import call_command

from support import pulse


@shared_task(name="support.pulse")
def record_pulse() -> None:
    pulse.record()


@shared_task(name="support.clear_sessions")
def clear_sessions() -> None:
    """An expired sign-in may still hold an unsent draft."""
    call_command("clearsessions")
