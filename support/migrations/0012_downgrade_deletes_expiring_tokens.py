from typing import Any

from django.db import migrations


def delete_expiring_tokens(apps: Any, schema_editor: Any) -> None:
    """An earlier version knows no expiry, and would accept them for ever."""
    apps.get_model("support", "ApiToken").objects.exclude(expires_at=None).delete()


class Migration(migrations.Migration):
    dependencies = [("support", "0011_token_expiry")]

    operations = [migrations.RunPython(migrations.RunPython.noop, delete_expiring_tokens)]
