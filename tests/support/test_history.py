import pytest
from django.contrib.admin import site
from simple_history.admin import SimpleHistoryAdmin

from tests.factories import ArticleFactory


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
