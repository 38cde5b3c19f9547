from django.apps.registry import Apps
from django.db import migrations
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce


def link_cases(apps: Apps, schema_editor: object) -> None:
    """A key that no article has now leads to the last one that had it. The key itself stays as it is."""
    articles = apps.get_model("knowledge", "Article").objects.all()
    versions = apps.get_model("knowledge", "HistoricalArticle").objects.order_by(
        "-history_date", "-history_id"
    )
    same_key = {"product": OuterRef("product"), "key": OuterRef("expected")}
    cases = apps.get_model("agents", "SavedCase").objects.exclude(expected="")
    cases.update(article=Subquery(articles.filter(**same_key).values("pk")[:1]))
    dangling = cases.filter(article=None).annotate(
        last=Subquery(versions.filter(**same_key).values("id")[:1])
    )
    for case, article in list(dangling.filter(last__in=articles.values("pk")).values_list("pk", "last")):
        cases.filter(pk=case).update(article=article)


def date_results(apps: Apps, schema_editor: object) -> None:
    run = apps.get_model("agents", "CaseRun").objects.filter(pk=OuterRef("run"))
    ended_at = run.values(at=Coalesce("ended_at", "started_at"))[:1]
    apps.get_model("agents", "CaseResult").objects.update(judged_at=Subquery(ended_at))


class Migration(migrations.Migration):
    dependencies = [("agents", "0008_cases_follow_their_article")]

    operations = [
        migrations.RunPython(link_cases, migrations.RunPython.noop),
        migrations.RunPython(date_results, migrations.RunPython.noop),
    ]
