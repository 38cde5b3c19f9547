"""Marks the calls of open sessions whose outcome the customer has yet to hear."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Q


def mark_owed(apps: Apps, schema_editor: object) -> None:
    """The report of a call whose result has been read is sent, or waits in its session's memory."""
    problems = apps.get_model("agents", "Problem").objects.filter(session__ended_at=None)
    unread = Q(pk__in=problems.values("call")) | Q(pk__in=problems.values("held_call"))
    was_sent = Q(read_only=False, started_at__isnull=False)
    was_allowed = Q(decided_by__isnull=False) & ~Q(status__in=["declined", "rejected"])
    apps.get_model("agents", "ToolCall").objects.filter(unread, was_sent | was_allowed).update(is_report_owed=True)


class Migration(migrations.Migration):
    dependencies = [("agents", "0016_consent_and_reports")]

    operations = [migrations.RunPython(mark_owed, migrations.RunPython.noop)]
