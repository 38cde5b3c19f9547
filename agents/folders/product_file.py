"""Reads and writes product.yaml. A setting that the file leaves out stays as it is."""

from typing import Annotated, Any

from pydantic import Field

from agents.folders.connections import connection_fields, save_connections
from agents.folders.front_door import as_colour, save_widget, widget_fields
from agents.folders.save import save_if_changed
from agents.folders.tools import as_names, check_context, save_permissions, save_tools, tool_fields
from knowledge.importing.changes import folded
from knowledge.readers.entries import BAD_CATEGORY, CATEGORY_CHARACTERS
from policies.models import ConfidencePolicy, Severity
from support.errors import Refused
from support.file_errors import ErrorReport, Place
from support.models import Category, Product
from support.rows import Row, as_texts
from support.schemas import Flag, Items, Number, Schema, Text, Texts, one_of, read_with

SETTINGS = (
    *("slug", "name", "mode", "remind_after_days", "close_after_days", "ask_for_rating"),
    *("guidance", "context", "help_centre", "colour"),
)
# These are written under `policy`, but belong to the product and not to a confidence policy.
PRODUCT_POLICY = ("unproven_fixes", "watch_hours", "early_look_ups")
LONGEST_GUIDANCE = Product._meta.get_field("guidance").max_length


class ProductFields(Schema):
    slug: Text = Field(min_length=1, description="The product needs a slug, such as “slug: sync”.")
    name: Text = ""
    mode: Annotated[str, one_of(Product.Mode.values)] = ""
    remind_after_days: Number | None = None
    close_after_days: Number | None = None
    ask_for_rating: Flag = None
    guidance: Text = Field(
        "",
        max_length=LONGEST_GUIDANCE,
        description=f"guidance may have {LONGEST_GUIDANCE:,} characters at most.",
    )
    context: Annotated[list[str], read_with(as_names)] = []
    help_centre: Annotated[str, one_of(Product.HelpCentre.values)] = ""
    colour: Annotated[str, read_with(as_colour)] = ""
    widget: Row | None = None
    categories: Items[Any] = Field([], description="categories must be a list, such as [Billing, Devices].")
    policy: Row | None = None
    permissions: list[Text] | None = Field(
        None, description="permissions must be a list, such as [account.read]."
    )
    connections: Items[Row] = Field(
        [], description="connections must be a list. Start each connection with “- key:”."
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


class ProductPolicyFields(PolicyFields):
    unproven_fixes: Annotated[str, one_of(Product.UnprovenFixes.values)] = ""
    watch_hours: Number = ""
    early_look_ups: Flag = None


def save_product(row: Row, report: ErrorReport) -> Product:
    fields = ProductFields.read(row, report)
    # The lock makes a second load of this product wait its turn.
    alike = Product.objects.select_for_update(no_key=True).filter(slug__iexact=fields.slug)
    product = alike.filter(slug=fields.slug).first() or alike.first() or Product(slug=fields.slug)
    settings = fields.model_dump(
        include={"remind_after_days", "close_after_days", "guidance", "colour"}, exclude_unset=True
    )
    save_if_changed(
        product,
        row,
        name=fields.name or product.name or fields.slug,
        mode=fields.mode or product.mode,
        help_centre=fields.help_centre or product.help_centre,
        ask_for_rating=product.ask_for_rating if fields.ask_for_rating is None else fields.ask_for_rating,
        context=list(dict.fromkeys(fields.context)) if "context" in row else product.context,
        **settings,
    )

    if "widget" in row:
        with report.collect():
            save_widget(fields.widget, product, report, row=row)
    if fields.policy is not None:
        with report.collect():
            _save_product_policy(fields.policy.tidied(), product, report)
    for item in fields.categories:
        with report.collect():
            _save_category(item, row.place_of("categories"), product, report)
    if "permissions" in row:
        with report.collect():
            save_permissions(fields.permissions or [], row.place_of("permissions"), product)
    connections = save_connections(fields.connections, product, report)
    save_tools(fields.tools, product, connections, report)
    check_context(product, fields.tools, row.place_of("context"), report)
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
    if fields.policy is None:
        return
    policy = fields.policy.tidied()
    for name in PRODUCT_POLICY:
        if name in policy:
            advice = "Move it to the policy at the top of the file."
            report.add(policy.place_of(name), f"{name} holds for the whole product, not a category. {advice}")
            del policy[name]
    values = PolicyFields.read(policy, report).model_dump(exclude_unset=True)
    _save_confidence_policy(policy, values, product, category)


def _save_product_policy(row: Row, product: Product, report: ErrorReport) -> None:
    values = ProductPolicyFields.read(row, report).model_dump(exclude_unset=True)
    own = {name: values.pop(name) for name in PRODUCT_POLICY if name in values}
    save_if_changed(product, row, **{name: value for name, value in own.items() if value not in ("", None)})
    if values or not own:  # A confidence policy that nobody asked for would hide the system default.
        _save_confidence_policy(row, values, product, None)


def _save_confidence_policy(
    row: Row, values: dict[str, Any], product: Product, category: Category | None
) -> None:
    scope = {"product": product, "category": category}
    policy = ConfidencePolicy.objects.filter(**scope).first() or ConfidencePolicy(**scope)
    save_if_changed(policy, row, **values)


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
    tools = [tool_fields(tool) for tool in product.tools.select_related("connection")]
    policy = policies.get(None, {}).get("policy", {})
    policy |= {name: getattr(product, name) for name in PRODUCT_POLICY}
    fields |= {"widget": widget_fields(product), "policy": policy, "permissions": permissions}
    if connections := [connection_fields(connection) for connection in product.connections.all()]:
        fields["connections"] = connections
    return fields | {"tools": tools}
