"""Reads and writes product.yaml. A setting that the file leaves out stays as it is."""

from typing import Annotated, Any

from pydantic import Field

from agents.folders.save import save_if_changed
from agents.folders.tools import save_permissions, save_tools, tool_fields
from knowledge.importing.changes import folded
from knowledge.readers.entries import BAD_CATEGORY, CATEGORY_CHARACTERS
from policies.models import ConfidencePolicy, Severity
from support.errors import Refused
from support.file_errors import ErrorReport, Place
from support.models import Category, Product
from support.rows import Row, as_texts
from support.schemas import Flag, Items, Number, Schema, Text, Texts, one_of, read_with

SETTINGS = ("slug", "name", "mode", "remind_after_days", "close_after_days", "ask_for_rating")


class ProductFields(Schema):
    slug: Text = Field(min_length=1, description="The product needs a slug, such as “slug: sync”.")
    name: Text = ""
    mode: Annotated[str, one_of(Product.Mode.values)] = ""
    remind_after_days: Number | None = None
    close_after_days: Number | None = None
    ask_for_rating: Flag = None
    categories: Items[Any] = Field([], description="categories must be a list, such as [Billing, Devices].")
    policy: Row | None = None
    permissions: list[Text] | None = Field(
        None, description="permissions must be a list, such as [account.read]."
    )
    tools: Items[Row] = Field([], description="tools must be a list. Start each tool with “- key:”.")


class CategoryFields(Schema):
    name: Text = Field(min_length=1, max_length=CATEGORY_CHARACTERS, description=BAD_CATEGORY)
    policy: Row | None = None


def _as_severities(value: Any, name: str) -> list[str]:
    written = as_texts(value, name)
    if any(severity.lower() not in Severity.values for severity in written):
        raise Refused(f"{name} has {', '.join(written)}; use {', '.join(Severity.values)}.")
    return [severity.lower() for severity in written]


class PolicyFields(Schema):
    high: Number = ""
    low: Number = ""
    max_questions: Number = ""
    person_problem_types: Texts = []
    person_severities: Annotated[list[str], read_with(_as_severities)] = []


def save_product(row: Row, report: ErrorReport) -> Product:
    fields = ProductFields.read(row, report)
    # The lock makes a second load of this product wait its turn.
    alike = Product.objects.select_for_update(no_key=True).filter(slug__iexact=fields.slug)
    product = alike.filter(slug=fields.slug).first() or alike.first() or Product(slug=fields.slug)
    save_if_changed(
        product,
        row,
        name=fields.name or product.name or fields.slug,
        mode=fields.mode or product.mode,
        ask_for_rating=product.ask_for_rating if fields.ask_for_rating is None else fields.ask_for_rating,
        **fields.model_dump(include={"remind_after_days", "close_after_days"}, exclude_unset=True),
    )

    with report.collect():
        _save_policy(fields.policy, product, None, report)
    for item in fields.categories:
        with report.collect():
            _save_category(item, row.place_of("categories"), product, report)
    if "permissions" in row:
        with report.collect():
            save_permissions(fields.permissions or [], row.place_of("permissions"), product)
    save_tools(fields.tools, product, report)
    return product


def _save_category(item: Any, place: Place, product: Product, report: ErrorReport) -> None:
    """A category is written as its name, or as a name with a policy."""
    if isinstance(item, Row):
        row = item.tidied()
    else:
        row = Row(place)
        row.put("name", item)
    fields = CategoryFields.read(row, report)
    alike = (each for each in product.categories.all() if folded(each.name) == folded(fields.name))
    category = next(alike, Category(product=product, name=fields.name))
    if category.pk is None:
        save_if_changed(category, Row(row.place))
    _save_policy(fields.policy, product, category, report)


def _save_policy(row: Row | None, product: Product, category: Category | None, report: ErrorReport) -> None:
    if row is None:
        return
    row, scope = row.tidied(), {"product": product, "category": category}
    policy = ConfidencePolicy.objects.filter(**scope).first() or ConfidencePolicy(**scope)
    save_if_changed(policy, row, **PolicyFields.read(row, report).model_dump(exclude_unset=True))


def product_fields(product: Product) -> dict[str, Any]:
    policies = {
        policy.category_id: {"policy": {name: getattr(policy, name) for name in PolicyFields.model_fields}}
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
