"""An upgrade never widens what the AI may do, so an admin switches these on for each existing product."""

from django.apps.registry import Apps
from django.db import migrations


def switch_off(apps: Apps, schema_editor: object) -> None:
    for name in ["Product", "HistoricalProduct"]:
        apps.get_model("support", name).objects.update(watch_hours=0, early_look_ups=False)


class Migration(migrations.Migration):
    dependencies = [("support", "0007_product_policy")]

    operations = [migrations.RunPython(switch_off, migrations.RunPython.noop)]
