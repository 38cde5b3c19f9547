import pytest
from django.contrib.admin import site
from simple_history.admin import SimpleHistoryAdmin

from policies.models import ConfidencePolicy, Grant, KillSwitch, Tool
from runbooks.actions import save_runbook
from runbooks.steps import Say
from tests.factories import ArticleFactory

LOW_RISK_TOOL = {"description": "D", "risk": "low", "method": "GET", "url": "https://a.example", "timeout": 5}
RUNBOOK = {"key": "k", "title": "Other", "stamp": "1", "step_id": "a", "step_kind": "say", "step_text": "B"}


@pytest.mark.parametrize(
    "address", ["abc/history/", "1/history/abc/", "abc/history/1/", "1/2/history/", f"{'9' * 30}/history/"]
)
def test_the_history_of_something_that_is_no_id_is_not_found(signed_in, admin, address):
    client = signed_in(admin)
    models = [model._meta for model, page in site._registry.items() if isinstance(page, SimpleHistoryAdmin)]

    answers = {client.get(f"/admin/{each.app_label}/{each.model_name}/{address}") for each in models}

    assert {answer.status_code for answer in answers} == {404}


def test_a_real_history_is_shown(signed_in, admin):
    article, client = ArticleFactory(), signed_in(admin)
    history = f"/admin/knowledge/article/{article.pk}/history/"

    assert client.get(history).status_code == 200
    assert client.get(f"{history}{article.history.get().pk}/").status_code == 200


def revert(client, row, fields):
    page = f"/admin/{row._meta.app_label}/{row._meta.model_name}/{row.history.earliest().id}"
    return client.post(f"{page}/history/{row.history.earliest().pk}/", fields)


@pytest.mark.parametrize("kind", ["tool", "grant", "runbook", "switch", "user"])
def test_a_history_that_is_only_for_reading_takes_no_post(signed_in, admin, product, kind):
    switch = KillSwitch.objects.create(on=True)
    steps = [Say(id="a", text="Resume.")]
    row, fields = {
        "tool": (Tool.objects.create(product=product, key="wipe"), LOW_RISK_TOOL),
        "grant": (Grant.objects.create(product=product), {"product": product.pk, "permission": "all"}),
        "runbook": (save_runbook(product=product, key="k", title="T", steps=steps, actor=admin), RUNBOOK),
        "switch": (switch, {}),
        "user": (admin, {"email": "other@example.com"}),
    }[kind]
    saves = row.history.count()

    answer = revert(signed_in(admin), row, fields)

    assert (answer.status_code, row.history.count()) == (403, saves)


def test_reverting_a_policy_makes_the_forms_checks(signed_in, admin, product):
    client, policy = signed_in(admin), ConfidencePolicy.objects.create(product=product)
    fields = {"product": product.pk, "high": 0.5, "max_questions": 2}

    assert revert(client, policy, fields | {"low": 0.9}).context["errors"]
    assert revert(client, policy, fields | {"low": 0.1}).status_code == 302
    assert [each.low for each in policy.history.all()] == [0.1, policy.low]
