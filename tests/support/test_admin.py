import re

from django.contrib.admin import site
from django.urls import reverse
from rest_framework.test import APIClient

from support.models import ApiToken, Product, User
from tests.factories import ArticleFactory, CategoryFactory, TicketFactory


def delete(client, thing):
    return client.post(
        reverse(f"admin:support_{thing._meta.model_name}_delete", args=[thing.pk]), {"post": "yes"}
    )


def test_a_product_or_user_with_tickets_is_kept_and_the_page_says_why(signed_in, admin, customer, product):
    TicketFactory.create_batch(12, actor=customer, product=product)

    for thing, advice in [
        (product, "and 2 more"),
        (product, "set its AI mode"),
        (customer, "Untick “Active”"),
    ]:
        page = delete(signed_in(admin), thing).text
        assert "cannot be deleted" in page
        assert advice in page
        assert type(thing).objects.filter(pk=thing.pk).exists()


def test_deleting_many_at_once_keeps_them_too(signed_in, admin, product):
    TicketFactory(product=product)

    chosen = {"action": "delete_selected", "_selected_action": product.pk, "post": "yes"}
    page = signed_in(admin).post("/admin/support/product/", chosen).text

    assert "protected related objects" in page
    assert Product.objects.count() == 1


def test_a_product_or_user_with_no_tickets_can_go(signed_in, api, admin, customer, product):
    ArticleFactory(product=product, category=CategoryFactory(product=product))
    product.policies.create()
    api(customer)

    assert [delete(signed_in(admin), thing).status_code for thing in (product, customer)] == [302, 302]
    assert (Product.objects.count(), list(User.objects.all())) == (0, [admin])


def test_an_admin_cannot_lock_themselves_out(signed_in, admin):
    signed_in(admin).post(
        f"/admin/support/user/{admin.pk}/change/", {"email": admin.email, "role": "customer"}
    )

    assert delete(signed_in(admin), admin).status_code == 403
    assert User.objects.get().is_admin


def test_a_change_of_role_is_on_record_and_a_sign_in_is_not(signed_in, admin, staff):
    signed_in(staff)
    promoted = {"email": staff.email, "name": staff.name, "role": "admin", "is_active": "on"}

    signed_in(admin).post(f"/admin/support/user/{staff.pk}/change/", promoted)

    assert list(staff.history.values_list("role", "history_user")) == [("admin", admin.pk), ("staff", None)]
    assert User.objects.get(pk=staff.pk).last_login


def test_an_address_is_stored_in_lower_case_and_only_once(signed_in, admin):
    add = [
        signed_in(admin).post("/admin/support/user/add/", {"email": "Ann@Example.com", "role": "staff"})
        for _ in range(2)
    ]

    assert not User.objects.get(email="ann@example.com").has_usable_password()
    assert "already exists" in add[1].text


def test_a_token_is_shown_once_and_deleting_it_revokes_it(signed_in, admin, staff):
    pages = signed_in(admin)
    shown = pages.post(
        "/admin/support/user/", {"action": "create_token", "_selected_action": staff.pk}, follow=True
    )
    [token] = re.findall(r"pd_[\w-]{43}", shown.text)
    client = APIClient(headers={"Authorization": f"Bearer {token}"})
    assert client.get("/api/tickets").status_code == 200
    assert token not in pages.get("/admin/support/apitoken/").text

    delete(pages, ApiToken.objects.get())

    assert client.get("/api/tickets").status_code == 401


def test_a_product_refuses_the_same_category_twice(signed_in, admin):
    product = {"name": "Sync", "slug": "sync", "mode": "live"}
    categories = {"categories-TOTAL_FORMS": 2, "categories-INITIAL_FORMS": 0}
    names = {"categories-0-name": "Billing", "categories-1-name": "billing"}

    page = signed_in(admin).post("/admin/support/product/add/", product | categories | names)

    assert "already has a category of that name" in page.text
    assert not Product.objects.exists()


def test_a_category_s_name_stays_unique_when_it_is_renamed(signed_in, admin, product):
    _, devices = (CategoryFactory(product=product, name=name) for name in ("Billing", "Devices"))

    page = signed_in(admin).post(
        f"/admin/support/category/{devices.pk}/change/", {"name": "billing", "product": product.pk}
    )

    assert "already has a category of that name" in page.text


def test_all_that_an_admin_can_change_has_a_history(rf, admin):
    request = rf.get("/admin/")
    request.user = admin

    changeable = [model for model, pages in site._registry.items() if pages.has_change_permission(request)]

    assert Product in changeable
    # A saved case rules nothing, and may hold a customer's words, which must go when it is deleted.
    assert [model.__name__ for model in changeable if not hasattr(model, "history")] == ["SavedCase"]
