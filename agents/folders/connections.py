"""Reads and writes the connections in product.yaml."""

from typing import Annotated, Any

from pydantic import Field

from agents.folders.save import by_key, save_if_changed
from policies.models import Connection
from support.file_errors import ErrorReport
from support.models import Product
from support.rows import Row
from support.schemas import Schema, Text, one_of

AUTH_TYPES = [name for name in Connection.Auth.values if name]


class ConnectionFields(Schema):
    key: Text = Field(min_length=1, description="A connection needs a key.")
    base_url: Text = ""
    mcp: Text = ""
    auth: Row | None = None
    headers: Row | None = None


class AuthFields(Schema):
    """Each field has the model's name, and the file's as its alias."""

    auth_type: Annotated[str, one_of(AUTH_TYPES)] = Field(
        alias="type", min_length=1, description=f"auth needs a type: one of {', '.join(AUTH_TYPES)}."
    )
    header_name: Text = Field("", alias="name")
    username: Text = ""
    token_url: Text = ""
    client_id: Text = ""
    scope: Text = ""
    credential: Text = ""


NAMES_IN_THE_FILE = {name: field.alias or name for name, field in AuthFields.model_fields.items()}


def save_connections(
    listed: list[Row], product: Product, report: ErrorReport
) -> dict[str, Connection | None]:
    """Returns all of the product's connections by key, with None for each that has an error."""
    connections: dict[str, Connection | None] = {each.key: each for each in product.connections.all()}
    for key, row in by_key(listed, report).items():
        connection, connections[key] = connections.get(key) or Connection(product=product), None
        with report.collect():
            _save_connection(row, connection, report)
            connections[key] = connection
    return connections


def _save_connection(row: Row, connection: Connection, report: ErrorReport) -> None:
    fields = ConnectionFields.read(row, report)
    auth = dict.fromkeys(NAMES_IN_THE_FILE, "")
    if fields.auth:
        auth_row = fields.auth.tidied()
        auth = AuthFields.read(auth_row, report).model_dump()
        row.lines |= {name: auth_row.place_of(written).line for name, written in NAMES_IN_THE_FILE.items()}
    headers = {name: fields.headers.text(name).strip() for name in fields.headers} if fields.headers else {}
    save_if_changed(
        connection, row, **fields.model_dump(exclude={"auth", "headers"}), **auth, headers=headers
    )


def connection_fields(connection: Connection) -> dict[str, Any]:
    auth = {
        written: value for name, written in NAMES_IN_THE_FILE.items() if (value := getattr(connection, name))
    }
    fields = {
        name: auth if name == "auth" else getattr(connection, name) for name in ConnectionFields.model_fields
    }
    return {name: value for name, value in fields.items() if value}
