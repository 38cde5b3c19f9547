"""The rules that an admin gives a tool, in the shape in which they are written and stored."""

from typing import Literal

from pydantic import BaseModel, Field

from policies.expressions.scope import names_in


class Rule(BaseModel, frozen=True, extra="forbid"):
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
    per_customer_per_day: int | None = Field(None, ge=0)
    per_day: int | None = Field(None, ge=0)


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
