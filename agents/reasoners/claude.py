"""Claude, through the official SDK."""

import re
from functools import cache, lru_cache
from typing import Any, cast

import anthropic
from anthropic.types import Message
from django.conf import settings
from pydantic import ValidationError

from agents.reasoners import prompt_text
from agents.reasoners.base import Answer, Failure, Output, ReasonerError, Schema, Task, Usage
from agents.reasoners.web import WebSearch
from policies.models import ModelSettings
from support.deadlines import call_within

# These are looked for in an error's code and in its message, since the commonest come with no code.
_SPENT = re.compile(r"spend.limit|usage limits|credit balance|billing.required")
_BAD_ACCOUNT = re.compile(
    r"(workspace|organization).*(disabled|archived|suspended|on.hold)"
    r"|workspace.id|cmek_|inference_geo_required"
)


class ClaudeReasoner:
    def __init__(self, options: ModelSettings) -> None:
        self.options = options
        self.model = options.model

    def answer(self, task: Task[Output], *, seconds: float) -> Answer[Output]:
        message = _send(self._request(task), seconds)
        usage = Usage(
            input=message.usage.input_tokens or 0,
            output=message.usage.output_tokens or 0,
            cache_write=message.usage.cache_creation_input_tokens or 0,
            cache_read=message.usage.cache_read_input_tokens or 0,
        )
        # After a refusal or a cut-off the text may still parse, and must not be used.
        is_search = isinstance(task, WebSearch)
        if message.stop_reason != "end_turn" and not (is_search and message.stop_reason == "pause_turn"):
            is_off_schema = message.stop_reason == "schema_enforcement_failed"
            failure = Failure.OFF_SCHEMA if is_off_schema else Failure.UNUSABLE
            raise ReasonerError(failure, f"The model stopped with {message.stop_reason}.", usage=usage)
        model = (message.model or self.model)[:100]
        if isinstance(task, WebSearch):
            return Answer(cast(Output, task.read(message)), model=model, usage=usage)
        text = "".join(block.text or "" for block in message.content or [] if block.type == "text")
        try:
            output = task.output.model_validate_json(text)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "the whole"
            detail = f"The answer does not fit its schema ({where}: {first['msg']})."
            raise ReasonerError(Failure.UNUSABLE, detail, usage=usage) from None
        return Answer(output, model=model, usage=usage)

    def _request(self, task: Task[Output]) -> dict[str, Any]:
        # The instructions and the schema are the same for every ticket, so the provider can cache both.
        system = [
            {"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}
            for text in prompt_text.system_texts(task)
        ]
        data = [block for section in task.sections() for block in prompt_text.blocks(section)]
        request: dict[str, Any] = {
            "model": self.model,
            "max_tokens": self.options.max_output_tokens,
            "system": system,
            "messages": [{"role": "user", "content": data}],
            "output_config": {"effort": self.options.effort} if self.options.effort else {},
        }
        if isinstance(task, WebSearch):
            request["tools"] = [task.tool]
            request["messages"] += [{"role": "assistant", "content": task.so_far}] if task.so_far else []
        else:
            request["output_config"]["format"] = {"type": "json_schema", "schema": _schema(task.output)}
        return request


@lru_cache
def _schema(output: type[Schema]) -> dict[str, Any]:
    return anthropic.transform_schema(output)


@cache
def _client(api_key: str, base_url: str) -> anthropic.Anthropic:
    # The SDK's own retries would sleep in the worker, for as long as the server cared to say.
    return anthropic.Anthropic(api_key=api_key, base_url=base_url, max_retries=0)


def _send(request: dict[str, Any], seconds: float) -> Message:
    if not settings.ANTHROPIC_API_KEY:
        raise ReasonerError(Failure.NO_KEY, "ANTHROPIC_API_KEY is not set.")
    client = _client(settings.ANTHROPIC_API_KEY, settings.ANTHROPIC_BASE_URL)
    try:
        message = call_within(seconds, lambda: client.messages.create(**request, timeout=seconds))
    except (TimeoutError, anthropic.APITimeoutError):
        raise ReasonerError(Failure.TRANSIENT, f"Anthropic did not answer within {seconds:.0f} s.") from None
    except anthropic.APIConnectionError:
        raise ReasonerError(Failure.TRANSIENT, "Anthropic could not be reached.") from None
    except anthropic.APIStatusError as error:
        detail = f"Anthropic answered {error.status_code}: {_explanation(error)}"
        raise ReasonerError(_classify(error), detail, retry_after=_retry_after(error)) from None
    except (anthropic.AnthropicError, ValueError) as error:
        raise ReasonerError(Failure.REJECTED, f"The call to Anthropic failed: {error}") from None
    # The SDK hands back whatever a 200 holds, a proxy's HTML page included.
    if not isinstance(message, Message) or message.usage is None:
        raise ReasonerError(Failure.REJECTED, "The reply was not a message. Check ANTHROPIC_BASE_URL.")
    return message


def _classify(error: anthropic.APIStatusError) -> Failure:
    status, words = error.status_code, f"{error.error_code} {_explanation(error)[:500]}".lower()
    if status >= 500:
        return Failure.TRANSIENT
    if status == 402 or _SPENT.search(words):
        return Failure.SPENT
    if status in (408, 409, 429):
        return Failure.TRANSIENT
    if _BAD_ACCOUNT.search(words):
        return Failure.BAD_ACCOUNT
    if status in (401, 403):
        return Failure.BAD_KEY
    return Failure.UNKNOWN_MODEL if status == 404 else Failure.REJECTED


def _explanation(error: anthropic.APIStatusError) -> str:
    match error.body:
        case {"error": {"message": str(message)}}:
            return message
    return error.response.reason_phrase


def _retry_after(error: anthropic.APIStatusError) -> float | None:
    try:
        seconds = float(error.response.headers.get("retry-after", ""))
    except ValueError:
        return None
    return seconds if seconds > 0 else None
