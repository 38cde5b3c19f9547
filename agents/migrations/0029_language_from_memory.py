"""A session used to remember its customer's language by name. The ticket now holds it, as a tag."""

from typing import Any

from django.db import migrations

from support import languages


def copy_to_tickets(apps: Any, schema_editor: Any) -> None:
    Session, Ticket = apps.get_model("agents", "Session"), apps.get_model("tickets", "Ticket")
    sessions = Session.objects.filter(memory__has_key="language").exclude(ticket=None).order_by("-id")
    for ticket_id, memory in sessions.values_list("ticket", "memory").iterator():
        if language := languages.to_tag(memory["language"]):
            Ticket.objects.filter(pk=ticket_id, language="").update(language=language)


class Migration(migrations.Migration):
    dependencies = [("agents", "0028_translation_requests"), ("tickets", "0022_language_and_widget")]

    operations = [migrations.RunPython(copy_to_tickets, migrations.RunPython.noop)]
