"""Stands in for a product's own service, so that no scenario or simulation calls the real one."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any
from unittest.mock import patch

import httpx2

from agents.models import Check, StepRecord, ToolCall
from policies import answers
from policies.mcp import tools as mcp_tools
from policies.models import Tool
from policies.outcomes import Outcome
from support import outbound
from support.models import Product


@contextmanager
def stand_in(product: Product, keys: Collection[str], answer: Callable[[ToolCall], Any]) -> Iterator[None]:
    """Switches on only these tools, and has `answer` give each call's JSON, or an error status.

    No request leaves the whole process meanwhile. Tools and connections lose their credentials, so use a
    throwaway database.
    """

    def answer_to(idempotency_key: str) -> Any:
        return answer(ToolCall.objects.filter(idempotency_key=idempotency_key).latest("id"))

    def send(request: httpx2.Request, *, seconds: float) -> outbound.Answer:
        result = answer_to(request.headers["Idempotency-Key"])
        status, body = (result, {}) if isinstance(result, int) else (200, result)
        return outbound.Answer(status, "application/json", json.dumps(body).encode())

    def send_by_mcp(tool: Tool, arguments: Any, *, idempotency_key: str, seconds: float) -> Outcome:
        result = answer_to(idempotency_key)
        if isinstance(result, int):
            return answers.error_status(tool, result)
        return answers.outcome_of(tool, result, secrets=())

    product.tools.update(enabled=False)
    product.connections.update(auth_type="")
    with patch.object(outbound, "send", send), patch.object(mcp_tools, "send", send_by_mcp):
        product.tools.filter(key__in=keys).update(enabled=True, credential="")
        try:
            yield
        finally:
            product.tools.update(enabled=False)


def scripted_tools(product: Product, results: Mapping[str, list[Any]]) -> AbstractContextManager[None]:
    """The last result answers every later call. A check just before a change repeats the last JSON."""
    left, last = {key: list(each) for key, each in results.items()}, dict[str, Any]()

    def next_result(call: ToolCall) -> Any:
        key = call.tool_key
        if not (_is_just_before_a_change(call) and isinstance(last.get(key), dict)):
            last[key] = left[key].pop(0) if len(left[key]) > 1 else left[key][0]
        return last[key]

    return stand_in(product, results, next_result)


def _is_just_before_a_change(call: ToolCall) -> bool:
    """The check at the end of a wait is a recheck too, but the account has had time to change."""
    step = StepRecord.objects.filter(walk__session=call.session_id).last()
    return Check.objects.filter(call=call, phase=Check.Phase.RECHECK).exists() and not (step and step.due_at)
