from pathlib import Path
from typing import Annotated

import pytest
from pydantic import Field

from support import files
from support.file_errors import BadFile, ErrorReport
from support.schemas import Flag, Number, Schema, Text, Texts, one_of

PATH = Path("plan.yaml")


class Plan(Schema):
    name: Text = Field(min_length=1, description="A plan needs a name.")
    tier: Annotated[str, one_of(["free", "paid"])] = ""
    seats: Number = ""
    enabled: Flag = None
    tags: Texts = []
    line: int | None = Field(None, exclude=True)


def row_of(text):
    return files.as_fields(files.parse_yaml(text, PATH), PATH)


def test_values_are_read_as_people_type_them():
    plan = Plan.read(row_of("Name: 1.10\ntier: Paid\nseats: ' 3'\nenabled: OFF\ntags: one"))

    assert plan.model_dump() == {
        "name": "1.10",
        "tier": "paid",
        "seats": "3",
        "enabled": False,
        "tags": ["one"],
    }


def test_a_report_gets_every_error_of_a_row_with_its_line():
    report = ErrorReport()
    with report.collect():
        Plan.read(row_of("nmae: Basic\ntier: gold\nseats: many\nline: 4"), report)

    assert report.errors == [
        "plan.yaml, line 1: “nmae” is not a field. Did you mean “name”?",
        "plan.yaml, line 4: “line” is not a field. The fields are name, tier, seats, enabled, tags.",
        "plan.yaml, line 1: A plan needs a name.",
        "plan.yaml, line 2: tier is “gold”; use one of free, paid.",
        "plan.yaml, line 3: seats must be a number, such as 2 or 0.75, not “many”.",
    ]


def test_without_a_report_unknown_fields_are_ignored_and_the_first_error_is_raised():
    with pytest.raises(BadFile, match="line 3: tier is “gold”"):
        Plan.read(row_of("name: Basic\ncolour: red\ntier: gold\nseats: many"))
