"""One model for each kind of step. A field's alias is its name in a file, and a version stores the names."""

from collections.abc import Callable
from datetime import timedelta
from typing import Annotated, Any, Literal, Self

from jsonschema import Draft202012Validator, FormatChecker
from jsonschema.exceptions import ValidationError, best_match
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter
from referencing import Registry

from policies.expressions.scope import names_in
from policies.expressions.templates import names_read_by
from support.durations import read_duration

END = "end"
YES, NO = "yes", "no"  # These are the answers that an `if` step records.
MOST_ITEMS = 20  # `each` runs for this many at most, and `collect` offers this many.


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True)


class Answer(Part):
    label: str
    then: str = ""


class Options(Part):
    """The customer picks an item of the `list` by its `label`. The step's value is that item's `value`."""

    source: str = Field(alias="list")
    label: str = "@"
    value: str = "@"


class BaseStep(Part):
    id: str
    then: str = ""
    help: str = ""

    @property
    def labels(self) -> list[str]:
        """The answers that the customer can give with a button."""
        return []

    @property
    def outcomes(self) -> list[str]:
        """Each answer that it can be left with. That is "" if it has only one way on."""
        return self.labels or [""]

    @property
    def has_value(self) -> bool:
        """Whether later steps can read it as `steps.ID`."""
        return False

    @property
    def templates(self) -> dict[str, Any]:
        """The fields in which braces hold expressions, by their names in a file."""
        return {}

    @property
    def expressions(self) -> dict[str, str]:
        """The fields that are one expression each, by their names in a file."""
        return {}

    @property
    def names(self) -> set[str]:
        """The names that its expressions read, such as `steps.line`."""
        return names_read_by(self.templates, escapes=True) | names_in(*self.expressions.values())

    def answer_named(self, label: str) -> Answer | None:
        return None

    def target_for(self, label: str) -> str:
        """Where this answer leads. No target means the next step in the list."""
        return self.then

    def with_targets(self, rename: Callable[[str], str]) -> Self:
        return self.model_copy(update={"then": rename(self.then)})


class Spoken(BaseStep):
    """A step that the customer is shown."""

    kind: str
    text: str

    @property
    def title(self) -> str:
        """Says what the step does, for staff."""
        return self.text

    @property
    def templates(self) -> dict[str, Any]:
        return {self.kind: self.text}


class Silent(BaseStep):
    """A step that has no words of its own for the customer."""

    @property
    def text(self) -> str:
        return ""


class Ask(Spoken):
    kind: Literal["ask"] = "ask"
    text: str = Field(alias="ask")
    answers: list[Answer] = []  # It is a list, because PostgreSQL reorders an object's keys.
    accept_earlier_answer: bool = False

    @property
    def labels(self) -> list[str]:
        return [answer.label for answer in self.answers]

    @property
    def has_value(self) -> bool:
        return bool(self.answers)

    def answer_named(self, label: str) -> Answer | None:
        wanted = label.strip().casefold()
        return next((each for each in self.answers if each.label.casefold() == wanted), None)

    def target_for(self, label: str) -> str:
        answer = self.answer_named(label)
        return (answer and answer.then) or self.then

    def with_targets(self, rename: Callable[[str], str]) -> Self:
        answers = [Answer(label=each.label, then=rename(each.then or self.then)) for each in self.answers]
        return self.model_copy(update={"then": rename(self.then), "answers": answers})


class Say(Spoken):
    kind: Literal["say"] = "say"
    text: str = Field(alias="say")


class Collect(Spoken):
    """Asks for an item of a list, or for a value that fits a JSON Schema. With neither, any text will do."""

    kind: Literal["collect"] = "collect"
    text: str = Field(alias="collect")
    choose_from: Options | None = None
    value_schema: dict[str, Any] = Field({}, alias="schema")

    @property
    def has_value(self) -> bool:
        return True

    @property
    def expressions(self) -> dict[str, str]:
        return (
            {"choose_from": self.choose_from.source} if self.choose_from and self.choose_from.source else {}
        )

    @property
    def menu(self) -> list[Any]:
        """The values that the schema allows, if they are so few that each gets a button."""
        return (
            [True, False] if self.value_schema.get("type") == "boolean" else self.value_schema.get("enum", [])
        )

    def value_error(self, value: Any) -> ValidationError | None:
        # An empty registry, or a $ref would be fetched from wherever it points.
        validator = Draft202012Validator(
            self.value_schema, registry=Registry(), format_checker=FormatChecker()
        )
        return best_match(validator.iter_errors(value))


class UseTool(Silent):
    kind: Literal["tool"] = "tool"
    tool: str
    each: str = ""
    arguments: dict[str, Any] = {}

    @property
    def title(self) -> str:
        return f"{self.tool}, for each of {self.each}" if self.each else self.tool

    @property
    def has_value(self) -> bool:
        return True

    @property
    def templates(self) -> dict[str, Any]:
        return {"arguments": self.arguments}

    @property
    def expressions(self) -> dict[str, str]:
        return {"each": self.each} if self.each else {}


class If(Silent):
    kind: Literal["if"] = "if"
    condition: str = Field(alias="if")
    otherwise: str = Field("", alias="else")

    @property
    def title(self) -> str:
        return f"If {self.condition}"

    @property
    def outcomes(self) -> list[str]:
        return [YES, NO]

    @property
    def has_value(self) -> bool:
        return True

    @property
    def expressions(self) -> dict[str, str]:
        return {"if": self.condition} if self.condition else {}

    def target_for(self, label: str) -> str:
        return self.otherwise if label == NO else self.then

    def with_targets(self, rename: Callable[[str], str]) -> Self:
        return self.model_copy(update={"then": rename(self.then), "otherwise": rename(self.otherwise)})


class Call(Silent):
    kind: Literal["call"] = "call"
    runbook: str = Field(alias="call")

    @property
    def title(self) -> str:
        return f"The runbook {self.runbook}"


class Wait(Silent):
    kind: Literal["wait"] = "wait"
    time: str = Field(alias="wait")

    @property
    def title(self) -> str:
        return f"Wait {self.time}"

    @property
    def duration(self) -> timedelta:
        return read_duration(self.time)


class HandOff(Silent):
    """Ends the runbook. Only staff read its reason."""

    kind: Literal["hand_off"] = "hand_off"
    reason: str = Field(alias="hand_off")

    @property
    def title(self) -> str:
        return f"Hand off: {self.reason}"

    @property
    def outcomes(self) -> list[str]:
        return []

    @property
    def templates(self) -> dict[str, Any]:
        return {"hand_off": self.reason}


Step = Ask | Say | Collect | UseTool | If | Call | Wait | HandOff
KINDS: dict[str, type[Step]] = {
    **{"ask": Ask, "say": Say, "collect": Collect, "tool": UseTool},
    **{"if": If, "call": Call, "wait": Wait, "hand_off": HandOff},
}

_STORED = TypeAdapter(list[Annotated[Step, Field(discriminator="kind")]])


def from_stored(rows: list[dict[str, Any]]) -> list[Step]:
    """An early version's row also has the other kinds' fields, all empty."""
    return _STORED.validate_python(rows, extra="ignore")
