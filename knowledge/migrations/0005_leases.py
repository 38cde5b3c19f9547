from django.db import migrations, models

FENCE_HELP = "Rises with each claim; older ones cannot write."


class Migration(migrations.Migration):
    """A claimed import needs no rewriting: it waits for its `due_at`, and each unfinished try was a crash."""

    dependencies = [("knowledge", "0004_earlier_edits")]

    operations = [
        migrations.RenameField("import", "tries", "crashes"),
        migrations.AddField("import", "lease_until", models.DateTimeField(blank=True, null=True)),
        migrations.AddField("import", "fence", models.PositiveIntegerField(default=0, help_text=FENCE_HELP)),
    ]
