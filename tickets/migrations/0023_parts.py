from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tickets", "0022_language_and_widget"),
    ]

    operations = [
        migrations.AddField(
            model_name="message",
            name="parts",
            field=models.JSONField(
                blank=True, default=list, help_text="The body's paragraphs, if any is a notice."
            ),
        ),
    ]
