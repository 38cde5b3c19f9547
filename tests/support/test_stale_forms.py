"""A page of Admin that was opened before a change does not undo it."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.contrib.admin import site
from django.core.management import call_command
from django.db import connection, models, transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.text import capfirst

from agents.diagnosis.translations.actions import save_translation
from agents.models import SavedCase, SimulationFile
from knowledge.models import Article
from policies.models import ConfidencePolicy, Connection, Grant, KillSwitch, ModelPrice, Tool
from runbooks.actions import save_runbook
from runbooks.steps import Say
from support.models import Category, Product, Singleton, User
from tests.admin_pages import FROM_A_BROWSER, Page
from tests.factories import ArticleFactory, CategoryFactory, ProductFactory, UserFactory
from tests.support.test_two_factor import give_app
from tickets.models import Mailbox, SavedReply

REFUSED = "was changed after you opened this page"
AN_ADMIN = SimpleNamespace(user=User(role="admin"))
CHANGEABLE = [model for model, pages in site._registry.items() if pages.has_change_permission(AN_ADMIN)]


@pytest.fixture
def as_admin(signed_in, admin):
    """With an authenticator app, so that a newer sign-in policy lets them stay."""
    client = signed_in(admin)
    give_app(admin)
    session = client.session
    session[f"code_given_at:{admin.pk}"] = time.time()
    session.save()
    return client


def url_of(row):
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_change", args=[row.pk])


def a_row(model, product):
    if issubclass(model, Singleton):
        return model.objects.get_or_create()[0]
    makers = {
        "Article": lambda: ArticleFactory(product=product, body="One.\n\nTwo.", examples=["a", "b"]),
        "Category": lambda: CategoryFactory(product=product),
        "ConfidencePolicy": lambda: ConfidencePolicy.objects.create(product=product),
        "Connection": lambda: product.connections.create(key="billing", base_url="https://a.example"),
        "Grant": lambda: Grant.objects.create(product=product, permission="refund"),
        "Mailbox": lambda: Mailbox.objects.create(product=product, address="help@sync.example"),
        "ModelPrice": ModelPrice.objects.first,
        "Product": lambda: product,
        "Runbook": lambda: save_runbook(
            product=product, key="k", title="T", steps=[Say(id="a", text="Resume.")]
        ),
        "SavedCase": lambda: SavedCase.objects.create(product=product, text="It is grey."),
        "SavedReply": lambda: SavedReply.objects.create(title="Hello", body="Hello.\nBye."),
        "SimulationFile": lambda: SimulationFile.objects.create(
            product=product, text="simulations:\n- {name: A, goal: B, opening: C, expect: {ticket: spam}}\n"
        ),
        "Tool": lambda: Tool.objects.create(
            product=product,
            key="relink",
            description="D",
            url="https://a.example",
            query={"b": "1", "a": "2"},
        ),
        "Translation": lambda: save_translation(
            product=product, language="de", words={"Resume.": "Weiter."}, actor=None
        ),
        "User": lambda: UserFactory(role="staff"),
    }
    assert model.__name__ in makers, f"Say here how to make a row of {model.__name__}."
    return makers[model.__name__]()


def another_value(field, value):
    if field.choices:
        return next(choice for choice, _ in field.choices if choice != value)
    if field.related_model is Connection:
        return a_row(Connection, ProductFactory()).pk
    if field.is_relation:
        return {Product: ProductFactory, Category: CategoryFactory}[field.related_model]().pk
    if isinstance(field, models.BooleanField):
        return not value
    if isinstance(field, models.JSONField):
        return [*value, "high"] if isinstance(value, list) else {"newer": "yes"}
    if isinstance(field, models.DateTimeField):
        return (value or timezone.now()) - timedelta(days=1)
    if isinstance(field, models.FloatField):
        return value - 0.125
    return f"newer{value}" if isinstance(value, str) else (value or 0) + 1


@pytest.mark.parametrize("model", CHANGEABLE)
def test_no_field_of_any_form_undoes_a_newer_change(as_admin, product, model):
    row = a_row(model, product)
    page, stored = Page(as_admin, url_of(row)), model.objects.filter(pk=row.pk)
    shown = page.response.context["adminform"].form.fields
    fields = [field for field in model._meta.concrete_fields if field.name in shown]
    assert fields

    for field in fields:
        before = stored.values_list(field.name, flat=True).get()
        stored.update(**{field.name: another_value(field, before)})
        newer = stored.values().get()

        refused = page.post()

        assert stored.values().get() == newer, field
        assert f"{capfirst(shown[field.name].label)} is now" in refused.text
        assert not any(name.endswith("replace") for name in refused.unticked), f"{field} counts as typed"
        stored.update(**{field.name: before})

    assert page.post().was_saved


def test_the_refusal_keeps_what_was_typed_and_saving_it_keeps_the_newer_change(as_admin, staff):
    page = Page(as_admin, url_of(staff))
    User.objects.filter(pk=staff.pk).update(is_active=False)

    refused = page.post(name="Samantha")

    assert "Active is now “no”" in refused.text
    assert User.objects.get(pk=staff.pk).name == "Sam"
    assert refused.post().was_saved
    assert User.objects.values_list("name", "is_active").get(pk=staff.pk) == ("Samantha", False)


def test_a_field_that_both_changed_is_replaced_only_on_request(as_admin):
    page = Page(as_admin, url_of(ArticleFactory()))
    Article.objects.update(title="Theirs", status="outdated")

    refused = page.post(title="Mine").post()

    assert "Title is now “Theirs”" in refused.text
    assert refused.fields["title"] == ["Mine"]
    Article.objects.update(title="Theirs again")
    refused = refused.post(replace=refused.unticked["replace"])
    assert Article.objects.get().title == "Theirs again"
    assert refused.post(replace=refused.unticked["replace"]).was_saved
    assert Article.objects.values_list("title", "status").get() == ("Mine", "outdated")


def test_a_page_that_came_back_with_an_error_is_still_checked(as_admin, staff):
    page = Page(as_admin, url_of(staff)).post(email="no address")
    User.objects.filter(pk=staff.pk).update(is_active=False)

    assert REFUSED in page.post(email=staff.email).text


def test_what_was_typed_into_a_deleted_row_is_kept(as_admin):
    page = Page(as_admin, url_of(ArticleFactory()))
    Article.objects.all().delete()

    refused = page.post(title="Mine")

    assert "This article was deleted after you opened this page" in refused.text
    assert not Article.objects.exists()
    assert 'action="/admin/knowledge/article/add/"' in refused.text
    as_admin.post("/admin/knowledge/article/add/", refused.fields)
    assert Article.objects.get().title == "Mine"


def test_a_second_press_is_no_conflict(as_admin, staff):
    page = Page(as_admin, url_of(staff))

    assert [page.post(name="Samantha").was_saved for _ in range(2)] == [True, True]


def test_a_second_press_flips_the_kill_switch_once(as_admin):
    page = Page(as_admin, url_of(KillSwitch()))

    assert [page.post(on="on").was_saved for _ in range(2)] == [True, True]
    assert KillSwitch.history.filter(on=True).count() == 1


def test_a_sign_in_is_no_conflict_and_is_not_overwritten(as_admin, signed_in, staff):
    page = Page(as_admin, url_of(staff))
    signed_in(staff)

    assert page.post(name="Samantha").was_saved
    assert User.objects.get(pk=staff.pk).last_login == staff.last_login is not None


@pytest.mark.parametrize("stamp", ["", "3", "[", '{"is_active": []}'])
def test_a_stamp_that_cannot_be_read_vouches_for_nothing(as_admin, staff, stamp):
    assert REFUSED in Page(as_admin, url_of(staff)).post(stamp=stamp, is_active=[]).text


def test_a_page_from_before_there_were_stamps_undoes_nothing(as_admin, product):
    CategoryFactory(product=product, name="Billing")
    page = Page(as_admin, url_of(product))
    del page.fields["stamp"], page.fields["categories-0-stamp"]
    Product.objects.update(mode="off")
    Category.objects.update(name="Payments")

    refused = page.post().post()

    assert (Product.objects.get().mode, Category.objects.get().name) == ("off", "Payments")
    assert refused.post(
        **{name: ticked for name, ticked in refused.unticked.items() if "replace" in name}
    ).was_saved


@pytest.mark.django_db(transaction=True)
def test_a_save_waits_for_a_change_that_is_being_committed(as_admin, staff):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has one writer at a time.")
    page = Page(as_admin, url_of(staff))

    def save():
        try:
            return page.post(name="Samantha")
        finally:
            connection.close()

    with ThreadPoolExecutor() as threads, transaction.atomic(), connection.cursor() as cursor:
        User.objects.filter(pk=staff.pk).update(is_active=False)
        saving = threads.submit(save)
        waiters = "SELECT 1 FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"
        while not (saving.done() or cursor.execute(waiters).fetchone()):
            time.sleep(0.01)

    assert REFUSED in saving.result().text
    assert not User.objects.get(pk=staff.pk).is_active


def test_an_action_on_a_stale_list_undoes_nothing(as_admin):
    withdrawn, other = ArticleFactory.create_batch(2, status="draft")
    url, marker = "/admin/knowledge/article/", 'id="changelist-form"'
    page = Page(as_admin, url, marker=marker)
    page.post(action="mark_outdated", _selected_action=withdrawn.pk)

    page.post(action="mark_validated", _selected_action=[withdrawn.pk, other.pk])

    assert Article.objects.filter(status="validated").count() == 0
    fresh = Page(as_admin, url, marker=marker)
    assert f"“{withdrawn}” {REFUSED}" in fresh.text
    page.post(action="mark_validated", _selected_action=other.pk)
    fresh.post(action="mark_validated", _selected_action=withdrawn.pk)
    assert Article.objects.filter(status="validated").count() == 2


def test_a_many_to_many_field_is_checked(as_admin, product):
    tool = Tool.objects.filter(product=None).first()
    tool.products.set([product, other := ProductFactory(name="Ledger")])
    page = Page(as_admin, url_of(tool))
    tool.products.remove(product)

    refused = page.post(description="Mine")

    assert "Products is now “Ledger”" in refused.text
    assert refused.post().was_saved
    assert list(tool.products.all()) == [other]


@pytest.mark.parametrize("typed", [{}, {"categories-0-DELETE": "on"}])
def test_an_inline_row_is_checked(as_admin, product, typed):
    CategoryFactory(product=product, name="Billing")
    page = Page(as_admin, url_of(product))
    Category.objects.update(name="Payments")
    assert '<input type="hidden" name="categories-0-product"' in page.text

    refused = page.post(**typed)

    assert "Name is now “Payments”" in refused.text
    assert Category.objects.get().name == "Payments"


def test_inline_rows_that_came_and_went_stay_so(as_admin, product):
    gone, _ = (CategoryFactory(product=product, name=name) for name in ("Billing", "Devices"))
    page = Page(as_admin, url_of(product))
    gone.delete()

    refused = page.post(**{"categories-1-name": "Phones"})
    CategoryFactory(product=product, name="Added")

    assert "was deleted after you opened this page" in refused.text
    assert refused.post().was_saved
    assert [category.name for category in product.categories.all()] == ["Added", "Phones"]


def test_an_editable_list_is_checked(as_admin, monkeypatch):
    monkeypatch.setattr(site.get_model_admin(Article), "list_editable", ["status"])
    ArticleFactory.create_batch(2)
    page = Page(as_admin, "/admin/knowledge/article/", marker='id="changelist-form"')
    Article.objects.filter(pk=page.fields["form-0-id"][0]).update(status="outdated")

    refused = page.post(_save="", **{"form-1-status": "draft"})

    assert "Status is now “Outdated”" in refused.text
    assert refused.post(_save="").was_saved
    assert sorted(Article.objects.values_list("status", flat=True)) == ["draft", "outdated"]


def test_reverting_undoes_only_what_was_there_when_its_page_was_opened(as_admin):
    article = ArticleFactory(title="First")
    article.title = "Second"
    article.save()
    page = Page(as_admin, f"/admin/knowledge/article/{article.pk}/history/{article.history.earliest().pk}/")
    Article.objects.update(status="outdated")

    refused = page.post()

    assert "Status is now “Outdated”" in refused.text
    assert refused.post().was_saved
    assert Article.objects.values_list("title", "status").get() == ("First", "outdated")


def test_taking_the_recommended_threshold_is_checked(as_admin, product):
    page = Page(as_admin, url_of(ConfidencePolicy.objects.create(product=product)))
    product.policies.update(person_problem_types=["refund"])

    assert REFUSED in page.post(_use="0.9").text
    assert product.policies.get().person_problem_types == ["refund"]


def test_the_front_page_does_not_start_an_ai_that_was_stopped_again(as_admin):
    def press(page):
        fields = page.fields | {"reason": "Mine", "_front": ""}
        return as_admin.post(url_of(KillSwitch()), fields, headers=FROM_A_BROWSER)

    stop = Page(as_admin, "/admin/", marker='id="kill-switch"')
    call_command("kill_switch", "on")
    start = Page(as_admin, "/admin/", marker='id="kill-switch"')
    call_command("kill_switch", "off")
    call_command("kill_switch", "on")

    assert REFUSED in press(start).text
    assert KillSwitch.current().on
    press(Page(as_admin, "/admin/", marker='id="kill-switch"'))
    assert not KillSwitch.current().on
    press(stop)
    assert KillSwitch.current().on
