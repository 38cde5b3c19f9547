"""Reads and writes the settings of a product's help centre and widget in product.yaml."""

import re
from typing import Any

from agents.folders.save import save_if_changed
from support.errors import Refused
from support.file_errors import BadFile, ErrorReport
from support.models import Product
from support.rows import Row, as_text
from support.schemas import Schema, Text, Texts


class WidgetFields(Schema):
    origins: Texts = []
    secret: Text = ""


def as_colour(value: Any, name: str) -> str:
    if value is None:
        raise Refused(f'{name} has no value, since “#” starts a comment. Use quotes: {name}: "#1f6feb".')
    text = as_text(value, name).strip().lower()
    return f"#{text}" if re.fullmatch(r"[0-9a-f]{6}", text) else text


def save_widget(written: Row | None, product: Product, report: ErrorReport, *, row: Row) -> None:
    """The block replaces what is stored, so an empty one switches the widget off."""
    fields = WidgetFields.read(written.tidied(), report) if written else WidgetFields()
    try:
        save_if_changed(
            product, Row(row.place_of("widget")), widget_origins=fields.origins, widget_secret=fields.secret
        )
    except BadFile:
        product.refresh_from_db()  # Otherwise each later save of the product would report it again.
        raise


def widget_fields(product: Product) -> dict[str, Any]:
    return {"origins": product.widget_origins, "secret": product.widget_secret}
