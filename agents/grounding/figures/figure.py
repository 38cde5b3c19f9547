from dataclasses import dataclass, field
from decimal import Decimal

# One meaning of a figure: ("EUR", Decimal(19)), ("date", (2027, 1, 16)), ("number", "8.5.5").
Meaning = tuple[str, object]
Day = tuple[int | None, int, int]  # The order is year, month, day.


@dataclass
class Figure:
    """A source's figure supports a reply's when it `gives` one of the meanings that the other `needs`."""

    text: str
    start: int
    end: int
    needs: set[Meaning]
    gives: set[Meaning] = field(default_factory=set)

    value: Decimal | None = None  # A number with no unit has a value.
    amounts: dict[str, Decimal] = field(default_factory=dict)  # A unit gives one for each dimension.
    days: list[Day] = field(default_factory=list)  # 03/04/2027 may be either of two days.
    month: tuple[int, int] | None = None  # This is set for a date that has only a year and a month.
    labels: set[str] = field(default_factory=set)  # These are the words beside it, such as "port".
    is_count: bool = False  # A plural follows it.
    # It may be a mere word, like "two ways" or "2FA", so it is checked only if a source has a rival to it.
    is_wordlike: bool = False
    is_lone_digit: bool = False  # Any figure of a source is a rival to the 2 in "question 2".

    def __post_init__(self) -> None:
        self.gives |= self.needs
