from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0024_chat_language"),
    ]

    operations = [
        migrations.AddField(
            model_name="chatstep",
            name="parts",
            field=models.JSONField(
                blank=True, default=list, help_text="The text's paragraphs, if any is a notice."
            ),
        ),
    ]
