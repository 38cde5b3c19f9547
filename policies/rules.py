"""The rules that an admin gives a tool, in the shape in which they are written and stored."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from policies.expressions.scope import names_in
from support.rows import InvalidPart

EXAMPLES = {
    "choose_from": '{"charge": {"list": "results.charges.data", "value": "id"}}',
    "requires": '[{"that": "days_since(chosen.charge.created) <= `90`", "else": "The charge is too old."}]',
    "raise_risk": '[{"when": "chosen.charge.amount >= `10000`", "to": "high"}]',
    "limit": '{"per_customer_per_day": 1, "per_day": 50}',
}


class Rule(BaseModel, frozen=True, extra="forbid", str_strip_whitespace=True):
    pass


class Choice(Rule):
    """An argument must be the `value` of an item in the `list`. With no `value`, the item itself counts."""

    source: str = Field(alias="list")
    value: str = "@"


class Requirement(Rule):
    that: str
    otherwise: str = Field("", alias="else")


class Raise(Rule):
    when: str
    to: Literal["medium", "high"]


class Limit(Rule):
    per_customer_per_day: int | None = Field(None, ge=0, strict=True)
    per_day: int | None = Field(None, ge=0, strict=True)


class Rules(Rule):
    choose_from: dict[str, Choice] = {}
    requires: list[Requirement] = []
    raise_risk: list[Raise] = []
    limit: Limit = Limit()

    @property
    def names(self) -> set[str]:
        return names_in(
            *(choice.source for choice in self.choose_from.values()),
            *(requirement.that for requirement in self.requires),
            *(each.when for each in self.raise_risk),
        )


def shape_errors(written: Mapping[str, Any]) -> dict[str, InvalidPart]:
    """Returns one error for each field of Rules that has any."""
    try:
        Rules.model_validate(written)
    except ValidationError as invalid:
        # A misspelt name is both unknown and missing, and the first says more.
        errors = sorted(invalid.errors(), key=lambda error: error["type"] == "extra_forbidden")
        return {
            str(error["loc"][0]): InvalidPart(_in_plain_words(error), error["loc"][1:]) for error in errors
        }
    return {}


def _in_plain_words(error: Any) -> str:
    field, *path = error["loc"]
    name = path[-1] if path else field
    part = f"Rule {name + 1}" if isinstance(name, int) else f"“{name}”"
    match error["type"]:
        case "literal_error":
            return f"{part} must be medium or high. A rule can raise the risk, and never lower it."
        case "int_type" | "greater_than_equal":
            return f"{part} must be a whole number, 0 or more, with no quotes."
        case "string_type":
            return f"{part} must be text. Put quotes around it."
        case "extra_forbidden":
            cause = f"{part} is not a field here."
        case "missing":
            cause = f"{part} is missing."
        case "list_type":
            cause = f"{part} must be a list."
        case _:
            cause = f"{part} must be a set of named fields."
    return f"{cause} Write it like {EXAMPLES[field]}."
