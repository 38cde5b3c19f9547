"""What any reasoner is asked, and what it gives back."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Any, ClassVar, Generic, Protocol, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict

from support.limits import MESSAGE_CHARACTERS, UNSTORABLE
from support.redaction import redact


def _storable(text: str) -> str:
    if len(text) > MESSAGE_CHARACTERS:
        raise ValueError(f"it is over {MESSAGE_CHARACTERS:,} characters")
    return UNSTORABLE.sub("", text).strip()


Text = Annotated[str, AfterValidator(_storable)]


class Schema(BaseModel):
    """The API promises an answer's shape but not its bounds, so every answer is validated here."""

    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)


Output = TypeVar("Output", bound=Schema)


@dataclass(frozen=True)
class Section:
    """One labelled block of data in a prompt. It is redacted and cut to length unless it is public."""

    name: str
    content: Any
    public: bool = False
    jpeg: bytes | None = None  # follows the block, and cannot be redacted


class Task(ABC, Generic[Output]):
    prompt: ClassVar[str]  # names a file in prompts/
    output: type[Output]

    @abstractmethod
    def sections(self) -> list[Section]: ...


@dataclass(frozen=True)
class Usage:
    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0


@dataclass(frozen=True)
class Answer(Generic[Output]):
    output: Output
    model: str
    usage: Usage = field(default_factory=Usage)


class Failure(StrEnum):
    PASSING = "passing"  # the only one that is tried again
    NO_KEY = "no_key"
    BAD_KEY = "bad_key"
    SPENT = "spent"
    REJECTED = "rejected"
    UNUSABLE = "unusable"


class ReasonerError(Exception):
    def __init__(
        self, failure: Failure, detail: str, *, usage: Usage | None = None, retry_after: float | None = None
    ) -> None:
        self.failure = failure
        self.detail = redact(UNSTORABLE.sub("", detail[:2000]))[:500]
        self.usage = usage or Usage()
        self.retry_after = retry_after
        super().__init__(self.detail)


class Reasoner(Protocol):
    model: str

    def answer(self, task: Task[Output], *, seconds: float) -> Answer[Output]:
        """Or raises ReasonerError."""
