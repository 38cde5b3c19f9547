from celery import shared_task

from support import pulse


@shared_task(name="support.pulse")
def record_pulse() -> None:
    pulse.record()
