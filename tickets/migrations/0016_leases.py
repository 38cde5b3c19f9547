from django.db import migrations, models
from django.utils import timezone

FENCE_HELP = "Rises with each claim; older ones cannot write."


class Migration(migrations.Migration):
    """A claimed row needs no rewriting: a poll waits for its `due_at`, and a mail stays in its state."""

    dependencies = [("tickets", "0015_gap_events")]

    operations = [
        migrations.RemoveField("poll", "lease"),
        migrations.AlterField("poll", "due_at", models.DateTimeField(default=timezone.now)),
        migrations.AddField("poll", "lease_until", models.DateTimeField(blank=True, null=True)),
        migrations.AddField("poll", "fence", models.PositiveIntegerField(default=0, help_text=FENCE_HELP)),
        migrations.AddField("poll", "crashes", models.PositiveSmallIntegerField(default=0)),
        migrations.AddField("outgoingmail", "lease_until", models.DateTimeField(blank=True, null=True)),
        migrations.AddField("outgoingmail", "fence", models.PositiveIntegerField(default=0, help_text=FENCE_HELP)),
        migrations.AddField("outgoingmail", "crashes", models.PositiveSmallIntegerField(default=0)),
    ]
