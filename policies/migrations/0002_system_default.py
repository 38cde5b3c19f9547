from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps
from django.forms import model_to_dict
from django.utils import timezone


def create_system_default(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    policies = apps.get_model("policies", "ConfidencePolicy").objects
    policy, _ = policies.get_or_create(product=None, category=None)
    # So that the history can say what the first edit changed.
    history = apps.get_model("policies", "HistoricalConfidencePolicy").objects
    history.create(history_type="+", history_date=timezone.now(), **model_to_dict(policy))


class Migration(migrations.Migration):
    dependencies = [("policies", "0001_initial")]
    operations = [migrations.RunPython(create_system_default, migrations.RunPython.noop)]
