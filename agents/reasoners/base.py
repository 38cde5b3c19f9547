"""What any reasoner is asked, and what it gives back."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, ClassVar, Generic, Literal, Protocol, TypeVar, get_args, get_origin

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo, field_validator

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

    @field_validator("*", mode="before")
    @classmethod
    def _match_choice_in_any_case(cls, value: Any, info: ValidationInfo) -> Any:
        """The API does not promise the letter case of an enum value."""
        annotation = cls.model_fields[info.field_name or ""].annotation
        if get_origin(annotation) is not Literal or not isinstance(value, str):
            return value
        matches = (choice for choice in get_args(annotation) if str(choice).casefold() == value.casefold())
        return next(matches, value)


Output = TypeVar("Output", bound=Schema)


@dataclass(frozen=True)
class Section:
    """One labelled block of data in a prompt. It is redacted and cut to length unless it is public."""

    name: str
    content: Any
    public: bool = False
    jpeg: bytes | None = None  # The image follows the block, and cannot be redacted.


class Task(ABC, Generic[Output]):
    """One question for the model: its instructions, its data and the schema of its answer."""

    prompt: ClassVar[str]  # The instructions are in `prompt_dir / f"{prompt}.md"`.
    prompt_dir: ClassVar[Path] = Path(__file__).parent / "prompts"
    output: type[Output]
    guidance: str = ""  # A task whose answer a customer reads carries the product's words on tone and terms.

    @abstractmethod
    def sections(self) -> list[Section]: ...

    def local_answer(self) -> Output:
        """Override this to make the task work with the local reasoner, which has no model."""
        raise ReasonerError(Failure.REJECTED, f"The local reasoner has no rule for “{self.prompt}”.")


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
    TRANSIENT = "passing"  # The provider is overloaded or out of reach, so the call is tried again later.
    OFF_SCHEMA = "off_schema"  # The provider could not hold the answer to its schema this time.
    NO_KEY = "no_key"
    BAD_KEY = "bad_key"
    SPENT = "spent"
    BAD_ACCOUNT = "bad_account"  # The workspace or its organisation may not call the API.
    UNKNOWN_MODEL = "unknown_model"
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
        """Raises ReasonerError if there is no usable answer."""
