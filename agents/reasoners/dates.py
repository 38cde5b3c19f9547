"""Dates as a model is told them: in the desk's time zone, and with the weekday, which models get wrong."""

from datetime import datetime

from django.utils import timezone

from agents.reasoners.base import Section


def today() -> Section:
    """The date is sent as data, so that the cached instructions stay the same."""
    now, zone = timezone.now(), timezone.get_default_timezone_name()
    return Section("today", {"date": describe_date(now), "time_zone": zone}, public=True)


def describe_date(moment: datetime | None) -> str | None:
    return f"{moment.astimezone(timezone.get_default_timezone()):%A %Y-%m-%d, %H:%M}" if moment else None
