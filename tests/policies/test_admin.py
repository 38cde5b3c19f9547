import pytest

from policies.models import Budget, ConfidencePolicy, ModelSettings
from tests.factories import CategoryFactory

POLICIES = "/admin/policies/confidencepolicy/"
USUAL = {"high": 0.75, "low": 0.4, "max_questions": 2}


@pytest.fixture
def pages(signed_in, admin):
    return signed_in(admin)


@pytest.fixture
def default(db):
    # A test that flushes the database takes the migration's row with it.
    return ConfidencePolicy.objects.get_or_create(product=None)[0]


def test_a_policy_s_lists_are_lines_and_checkboxes(pages, product):
    lists = {"person_problem_types": "refund\r\n\r\n legal ", "person_severities": ["high", "critical"]}

    pages.post(f"{POLICIES}add/", USUAL | lists | {"product": product.pk})

    policy = product.policies.get()
    assert (policy.person_problem_types, policy.person_severities) == (
        ["refund", "legal"],
        ["high", "critical"],
    )
    assert "refund\nlegal</textarea>" in pages.get(f"{POLICIES}{policy.pk}/change/").text

    pages.post(f"{POLICIES}{policy.pk}/change/", USUAL | {"product": product.pk, "person_problem_types": ""})
    policy.refresh_from_db()
    assert (policy.person_problem_types, policy.person_severities) == ([], [])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"low": 0.8}, "Low must not be above high."),
        ({"high": 75}, "less than or equal to 1"),
        ({"low": -0.1}, "greater than or equal to 0"),
        ({"high": "nan"}, "Enter a number."),
        ({"person_severities": "dire"}, "Select a valid choice."),
    ],
)
def test_impossible_values_are_refused(pages, product, default, change, cause):
    before = list(ConfidencePolicy.objects.values())

    for page in ("add/", f"{default.pk}/change/"):
        assert cause in pages.post(POLICIES + page, USUAL | change | {"product": product.pk}).text

    assert list(ConfidencePolicy.objects.values()) == before


def test_a_scope_must_make_sense_and_be_free(pages, product, default):
    ConfidencePolicy.objects.create(product=product)
    foreign = CategoryFactory()

    for scope, cause in [
        ({}, "already a policy"),
        ({"product": product.pk}, "already a policy"),
        ({"category": foreign.pk}, "needs that category"),
        ({"product": product.pk, "category": foreign.pk}, "belongs to another product"),
    ]:
        assert cause in pages.post(f"{POLICIES}add/", USUAL | scope).text


def test_the_system_default_can_be_edited_but_neither_moved_nor_deleted(pages, product, default):
    pages.post(f"{POLICIES}{default.pk}/change/", USUAL | {"high": 0.9, "product": product.pk})
    assert pages.post(f"{POLICIES}{default.pk}/delete/", {"post": "yes"}).status_code == 403
    pages.post(POLICIES, {"action": "delete_selected", "_selected_action": default.pk, "post": "yes"})

    default.refresh_from_db()
    assert (default.product, default.high) == (None, 0.9)
    latest, first = default.history.all()
    assert (latest.history_user.name, latest.diff_against(first).changed_fields) == ("Ada", ["high"])


@pytest.mark.parametrize(
    ("model", "field", "value"), [(Budget, "tokens", 1234), (ModelSettings, "model", "claude-opus-5-6")]
)
def test_a_single_form_opens_from_the_menu_and_keeps_a_history(pages, model, field, value):
    menu_entry = f"/admin/policies/{model._meta.model_name}/"
    form = pages.get(menu_entry, follow=True).context["adminform"].form
    values = {name: initial for name, initial in form.initial.items() if initial is not None}

    saved = pages.post(f"{menu_entry}1/change/", values | {field: value}, follow=True)

    assert "was changed successfully" in saved.text
    assert getattr(model.current(), field) == value
    history = pages.get(f"{menu_entry}1/history/").text
    assert all(str(shown) in history for shown in (values[field], value, "Ada"))
    assert [pages.get(menu_entry + page).status_code for page in ("add/", "1/delete/")] == [403, 403]
