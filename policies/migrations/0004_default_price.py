from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps
from django.forms import model_to_dict
from django.utils import timezone


def price_the_default_model(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    price, _ = apps.get_model("policies", "ModelPrice").objects.get_or_create(
        model="claude-sonnet-5-6",
        starts_at=None,
        defaults={"input": "2", "output": "10", "cache_write": "2.5", "cache_read": "0.2"},
    )
    # So that the history can say what the first edit changed.
    history = apps.get_model("policies", "HistoricalModelPrice").objects
    history.create(history_type="+", history_date=timezone.now(), **model_to_dict(price))


class Migration(migrations.Migration):
    dependencies = [("policies", "0003_built_in_tools")]
    operations = [migrations.RunPython(price_the_default_model, migrations.RunPython.noop)]
