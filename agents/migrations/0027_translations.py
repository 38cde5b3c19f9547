import django.db.models.deletion
import simple_history.models
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0026_strangers"),
        ("support", "0010_logo"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="steprecord",
            name="translation",
            field=models.JSONField(
                blank=True,
                default=dict,
                help_text="Its text, answers and help, if they were shown translated.",
            ),
        ),
        migrations.AddField(
            model_name="toolcall",
            name="translation",
            field=models.TextField(
                blank=True,
                help_text="Its summary or description as the customer read it. The gate never sees it.",
            ),
        ),
        migrations.CreateModel(
            name="HistoricalTranslation",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("language", models.CharField(max_length=35)),
                ("digest", models.CharField(max_length=64)),
                ("originals", models.JSONField()),
                ("texts", models.JSONField(help_text="One for each original.")),
                (
                    "author",
                    models.CharField(
                        choices=[
                            ("model", "The model"),
                            ("folder", "A product folder"),
                            ("admin", "An admin"),
                        ],
                        max_length=10,
                        verbose_name="written by",
                    ),
                ),
                ("error", models.TextField(blank=True, help_text="Why customers get the original instead.")),
                ("history_id", models.AutoField(primary_key=True, serialize=False)),
                ("history_date", models.DateTimeField(db_index=True)),
                ("history_change_reason", models.CharField(max_length=100, null=True)),
                (
                    "history_type",
                    models.CharField(
                        choices=[("+", "Created"), ("~", "Changed"), ("-", "Deleted")], max_length=1
                    ),
                ),
                (
                    "history_user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "product",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="support.product",
                    ),
                ),
            ],
            options={
                "verbose_name": "historical translation",
                "verbose_name_plural": "historical translations",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="Translation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("language", models.CharField(max_length=35)),
                ("digest", models.CharField(max_length=64)),
                ("originals", models.JSONField()),
                ("texts", models.JSONField(help_text="One for each original.")),
                (
                    "author",
                    models.CharField(
                        choices=[
                            ("model", "The model"),
                            ("folder", "A product folder"),
                            ("admin", "An admin"),
                        ],
                        max_length=10,
                        verbose_name="written by",
                    ),
                ),
                ("error", models.TextField(blank=True, help_text="Why customers get the original instead.")),
                (
                    "product",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="translations",
                        to="support.product",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("product", "language", "digest"), name="translated_once")
                ],
            },
        ),
    ]
