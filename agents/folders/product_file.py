"""product.yaml, in both directions. A setting that the file leaves out stays as it is."""

from typing import Any

from agents.folders.documents import flag
from agents.folders.saving import save_if_changed
from agents.folders.tools import save_permissions, save_tools, tool_fields
from knowledge.importing.changes import folded
from knowledge.readers.entries import BAD_CATEGORY, CATEGORY_CHARACTERS
from policies.models import ConfidencePolicy, Severity
from support.file_errors import BadFile, ErrorReport, Place
from support.models import Category, Product
from support.rows import Row

DAYS = ("remind_after_days", "close_after_days")
SETTINGS = ("slug", "name", "mode", *DAYS, "ask_for_rating")
FIELDS = (*SETTINGS, "categories", "policy", "permissions", "tools")
POLICY_NUMBERS = ("high", "low", "max_questions")
POLICY_LISTS = ("person_problem_types", "person_severities")


def save_product(row: Row, report: ErrorReport) -> Product:
    row.allow_only(FIELDS, report)
    slug = row.text("slug").strip()
    if not slug:
        raise BadFile(row.place_of("slug"), "The product needs a slug, such as “slug: sync”.")
    # The lock makes a second load of this product wait its turn.
    alike = Product.objects.select_for_update(no_key=True).filter(slug__iexact=slug)
    product = alike.filter(slug=slug).first() or alike.first() or Product(slug=slug)
    name = row.text("name").strip() or product.name or slug
    save_if_changed(
        product,
        row,
        name=name,
        mode=row.choice("mode", Product.Mode.values, default=product.mode),
        ask_for_rating=flag(row, "ask_for_rating", default=product.ask_for_rating),
        **{days: None if row[days] is None else row.number(days) for days in DAYS if days in row},
    )

    with report.collect():
        _save_policy(row, product, None, report)
    for category_row in _category_rows(row):
        with report.collect():
            category_row.allow_only(("name", "policy"), report)
            category = _find_or_add_category(product, category_row.text("name").strip(), category_row.place)
            _save_policy(category_row, product, category, report)
    with report.collect():
        save_permissions(row, product)
    with report.collect():
        save_tools(row, product, report)
    return product


def _find_or_add_category(product: Product, name: str, place: Place) -> Category:
    if not 0 < len(name) <= CATEGORY_CHARACTERS:
        raise BadFile(place, BAD_CATEGORY)
    for category in product.categories.all():
        if folded(category.name) == folded(name):
            return category
    category = Category(product=product, name=name)
    save_if_changed(category, Row(place))
    return category


def product_fields(product: Product) -> dict[str, Any]:
    policies = {
        policy.category_id: {
            "policy": {name: getattr(policy, name) for name in POLICY_NUMBERS + POLICY_LISTS}
        }
        for policy in product.policies.all()
    }
    categories = [
        {"name": category.name, **policies[category.pk]} if category.pk in policies else category.name
        for category in product.categories.all()
    ]
    fields = {name: getattr(product, name) for name in SETTINGS} | {"categories": categories}
    permissions = [grant.permission for grant in product.grants.all()]
    tools = [tool_fields(tool) for tool in product.tools.all()]
    return fields | policies.get(None, {}) | {"permissions": permissions, "tools": tools}


def _category_rows(row: Row) -> list[Row]:
    """A category is a name, or a name with a policy."""
    listed = row.get("categories") or []
    if not isinstance(listed, list):
        raise BadFile(row.place_of("categories"), "categories must be a list, such as [Billing, Devices].")
    rows = []
    for item in listed:
        if not isinstance(item, Row):
            name, item = item, Row(row.place_of("categories"))
            item.put("name", name)
        rows.append(item.tidied())
    return rows


def _save_policy(owner: Row, product: Product, category: Category | None, report: ErrorReport) -> None:
    if owner.get("policy") is None:
        return
    row = owner.section("policy")
    row.allow_only(POLICY_NUMBERS + POLICY_LISTS, report)
    values: dict[str, Any] = {name: row.number(name) for name in POLICY_NUMBERS if name in row}
    values |= {name: row.texts(name) for name in POLICY_LISTS if name in row}
    if severities := values.get("person_severities"):
        values["person_severities"] = [severity.lower() for severity in severities]
        if not set(values["person_severities"]) <= set(Severity.values):
            cause = f"person_severities has {', '.join(severities)}; use {', '.join(Severity.values)}."
            raise BadFile(row.place_of("person_severities"), cause)
    scope = {"product": product, "category": category}
    save_if_changed(
        ConfidencePolicy.objects.filter(**scope).first() or ConfidencePolicy(**scope), row, **values
    )
