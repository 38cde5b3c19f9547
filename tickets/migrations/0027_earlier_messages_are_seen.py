from typing import Any

from django.db import migrations
from django.db.models import Max


def mark_seen(apps: Any, schema_editor: Any) -> None:
    Ticket, Message = apps.get_model("tickets", "Ticket"), apps.get_model("tickets", "Message")
    Ticket.objects.update(seen_message_id=Message.objects.aggregate(latest=Max("pk", default=0))["latest"])


class Migration(migrations.Migration):
    dependencies = [("tickets", "0026_seen_messages_and_widget_forms")]

    operations = [migrations.RunPython(mark_seen, migrations.RunPython.noop)]
