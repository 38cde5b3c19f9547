"""Pydantic models for the files that people write, with errors that name the file, the line and the cause."""

import re
from collections.abc import Callable, Collection
from difflib import get_close_matches
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from support import limits
from support.errors import Refused
from support.file_errors import BadFile, ErrorReport
from support.rows import Row, as_text, as_texts


class Schema(BaseModel, arbitrary_types_allowed=True, defer_build=True):
    """A field's `description` is the error to show when its value is missing, empty or not a list."""

    @classmethod
    def read(cls, row: Row, report: ErrorReport | None = None) -> Self:
        """Raises BadFile for an invalid row. Unknown fields and further errors go to `report`, if given."""
        written = {name: field for name, field in cls.model_fields.items() if not field.exclude}
        descriptions = {field.alias or name: field.description for name, field in written.items()}
        if report:
            _report_unknown(row, descriptions, report)
        try:
            return cls.model_validate({name: row[name] for name in descriptions if name in row})
        except ValidationError as invalid:
            causes = {str(error["loc"][0]): _cause(error, descriptions) for error in invalid.errors()}
        errors = [(row.place_of(name), cause) for name, cause in causes.items()]
        while report and len(errors) > 1:
            report.add(*errors.pop(0))
        raise BadFile(*errors[0])


def _cause(error: Any, descriptions: dict[str, str | None]) -> str:
    name, *inside = error["loc"]
    if error["type"] == "is_instance_of" and not inside:
        return f"{name} must be a set of “name: value” fields."
    return str(error.get("ctx", {}).get("error") or descriptions[name])


def _report_unknown(row: Row, known: Collection[str], report: ErrorReport) -> None:
    for name in row:
        if name not in known:
            meant = get_close_matches(name, [each for each in known if each not in row], n=1, cutoff=0.7)
            hint = f"Did you mean “{meant[0]}”?" if meant else f"The fields are {', '.join(known)}."
            report.add(row.place_of(name), f"“{name}” is not a field. {hint}")


def read_with(convert: Callable[[Any, str], Any]) -> BeforeValidator:
    """`convert` takes the value as it was written and the field's name, and may raise Refused."""

    def validate(value: Any, info: Any) -> Any:
        try:
            return convert(value, info.field_name)
        except Refused as refusal:
            raise ValueError(refusal) from refusal

    return BeforeValidator(validate)


def as_choice(value: Any, name: str, choices: Collection[str]) -> str:
    """Any letter case is accepted, and so is an empty value."""
    text = as_text(value, name).strip()
    if text and text.lower() not in choices:
        raise Refused(f"{name} is “{text}”; use one of {', '.join(choices)}.")
    return text.lower()


def one_of(choices: Collection[str]) -> BeforeValidator:
    return read_with(lambda value, name: as_choice(value, name, choices))


def _as_flag(value: Any, name: str) -> str | None:
    return as_choice(value, name, ("true", "yes", "on", "false", "no", "off")) or None


def _as_number(value: Any, name: str) -> str:
    text = as_text(value, name).strip()
    if not re.fullmatch(r"-?\d*\.?\d+(e-?\d+)?", text):
        raise Refused(f"{name} must be a number, such as 2 or 0.75, not “{text}”.")
    return text


def message(name: str, limit: int = limits.MESSAGE_CHARACTERS) -> BeforeValidator:
    """Text that the desk would accept from a person. `name` is what an error calls it."""
    return read_with(lambda value, field: limits.clean_text(as_text(value, field), name=name, limit=limit))


Text = Annotated[str, read_with(lambda value, name: as_text(value, name).strip())]
Texts = Annotated[list[str], read_with(as_texts)]
# It stays text, so that a model's integer field refuses 1.5 instead of rounding it.
Number = Annotated[str, read_with(_as_number)]
Flag = Annotated[bool | None, read_with(_as_flag)]
Item = TypeVar("Item")
Items = Annotated[list[Item], BeforeValidator(lambda value: value or [])]
