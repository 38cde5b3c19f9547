from typing import Any

from django.db import migrations

from support import languages


def detect(apps: Any, schema_editor: Any) -> None:
    Version = apps.get_model("runbooks", "Version")
    for version in Version.objects.iterator():
        if language := languages.detect("\n".join(step.get("text", "") for step in version.steps)):
            Version.objects.filter(pk=version.pk).update(language=language)


class Migration(migrations.Migration):
    dependencies = [("runbooks", "0003_version_language")]

    operations = [migrations.RunPython(detect, migrations.RunPython.noop)]
