"""Reads and writes the settings of a product's help centre and widget."""

import re
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError

from agents.folders.save import save_if_changed
from support.branding import logos
from support.errors import Refused
from support.file_errors import BadFile, ErrorReport, Place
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


def save_logo(path: Path, product: Product) -> None:
    try:
        with path.open("rb") as file:
            png = logos.redraw(file)
    except OSError as error:
        raise BadFile(Place(path), f"This cannot be read: {error.strerror}.") from error
    except ValidationError as error:
        raise BadFile(Place(path), error.messages[0]) from error
    logos.set_logo(product=product, png=png, actor=None)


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
