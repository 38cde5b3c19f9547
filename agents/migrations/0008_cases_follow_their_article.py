import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0007_unescape_chat_offers"),
        ("knowledge", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="caseresult",
            name="judged_at",
            field=models.DateTimeField(
                default=django.utils.timezone.now, help_text="Its keys are those of that time."
            ),
        ),
        migrations.AddField(
            model_name="savedcase",
            name="article",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="knowledge.article",
            ),
        ),
    ]
