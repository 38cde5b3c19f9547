"""Works out from each article's history what its last import gave, so that earlier edits are kept too."""

import hashlib
import json
import re
import unicodedata
from typing import Any

from django.db import migrations
from django.db.models import CharField, F
from django.db.models.functions import Cast

BATCH = 500
CONTENT = ("key", "title", "body", "examples", "problem_type", "feature", "category")
OPEN = {"audience": "public", "status": "validated"}
FOLDER = "Loaded from a product folder"
UPLOAD = re.compile(r"Import \d+")


def digest(name: str, value: Any) -> str:
    if name == "body":
        value = value.replace("\r\n", "\n").replace("\r", "\n").strip()
    elif name == "category":
        value = unicodedata.normalize("NFKC", value or "").lower()
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12] if value else ""


def imported_values(versions: list[dict[str, Any]]) -> dict[str, Any]:
    """An import that left a field as it was may not have had that field, so an edit to it still stands."""
    imported = dict.fromkeys(CONTENT, "")
    before: dict[str, Any] = {}
    for version in versions:
        reason = version["history_change_reason"] or ""
        is_by_script = not (before or reason or version["history_user_id"])
        if is_by_script or reason == FOLDER or UPLOAD.fullmatch(reason):
            changed = [name for name in (*CONTENT, *OPEN) if version[name] != before.get(name)]
            imported |= {name: version[name] for name in changed}
            for name in OPEN.keys() & changed:
                # It may have been the upload's defaults that hid it, and not the file.
                if reason != FOLDER and version[name] != OPEN[name]:
                    del imported[name]
        before = version
    return imported


def record_imports(apps: Any, schema_editor: Any) -> None:
    Article, History = apps.get_model("knowledge", "Article"), apps.get_model("knowledge", "HistoricalArticle")
    categories = dict(apps.get_model("support", "Category").objects.values_list("pk", "name"))
    ids = list(Article.objects.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        versions: dict[int, list[Any]] = {pk: [] for pk in ids[start : start + BATCH]}
        history = History.objects.filter(id__in=versions).order_by("history_date", "history_id")
        for version in history.values("id", "history_change_reason", "history_user_id", *CONTENT, *OPEN):
            versions[version["id"]].append(version | {"category": categories.get(version["category"], "")})
        articles = []
        for pk, found in versions.items():
            values = imported_values(found) | {"source_url": "", "locale": ""}
            digests = {name: digest(name, value) for name, value in values.items()}
            articles.append(Article(pk=pk, imported_digests=digests))
        Article.objects.bulk_update(articles, ["imported_digests"])

    rows = apps.get_model("knowledge", "ImportRow").objects
    rows.filter(outcome__in=["added", "changed"]).update(has_updates=True)
    rows.update(name=Cast("pk", CharField()), is_hidden=F("publishes"))


class Migration(migrations.Migration):
    dependencies = [("knowledge", "0003_article_sources")]

    operations = [migrations.RunPython(record_imports, migrations.RunPython.noop)]
