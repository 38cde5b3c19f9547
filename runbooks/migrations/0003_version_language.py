from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runbooks", "0002_escape_braces"),
    ]

    operations = [
        migrations.AddField(
            model_name="version",
            name="language",
            field=models.CharField(
                blank=True, help_text="That of its steps. If empty, English is assumed.", max_length=35
            ),
        ),
    ]
