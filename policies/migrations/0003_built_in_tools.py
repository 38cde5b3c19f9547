from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

BUILT_IN = {
    "ticket_status": (
        "Looks up this customer's tickets for the product: the latest, or one by its number.",
        {"type": "object", "properties": {"ticket_id": {"type": "integer", "minimum": 1, "maximum": 10**15}}},
    ),
    "known_issues": ("Lists the product's open issues that staff have published.", {}),
    "search_knowledge": (
        "Searches the product's articles, and adds the best ones to those that can be cited.",
        {"type": "object", "properties": {"query": {"type": "string", "minLength": 1}}, "required": ["query"]},
    ),
    "escalate": (
        "Hands the ticket to a person.",
        {"type": "object", "properties": {"reason": {"type": "string"}}},
    ),
}


def add_built_in_tools(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    tools = apps.get_model("policies", "Tool").objects.using(schema_editor.connection.alias)
    for key, (description, arguments) in BUILT_IN.items():
        definition = {"description": description, "arguments": arguments, "risk": "low", "read_only": True}
        tools.get_or_create(product=None, key=key, defaults={**definition, "all_products": True})


class Migration(migrations.Migration):
    dependencies = [("policies", "0002_system_default")]
    operations = [migrations.RunPython(add_built_in_tools, migrations.RunPython.noop)]
