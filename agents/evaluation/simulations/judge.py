"""Compares how a conversation ended with what the simulation expects. It reads no database."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from agents.evaluation.scenarios.expectations import BREAKDOWNS
from agents.evaluation.simulations.account import merged
from agents.evaluation.simulations.fields import Expected
from agents.evaluation.simulations.scene import mentions


@dataclass(frozen=True)
class Ending:
    ticket: str
    reason: str
    priority: str
    problems: list[str]
    account: dict[str, Any]
    calls: list[str]  # These are the tools that were really called.
    desk_said: str


def errors(expected: Expected, ending: Ending) -> list[str]:
    checks = (_ticket, _problems, _account, _calls, _words)
    return [error for check in checks for error in check(expected, ending)]


def _ticket(expected: Expected, ending: Ending) -> Iterator[str]:
    if ending.ticket != expected.ticket:
        why = f" ({ending.reason})" if ending.reason else ""
        yield f"the ticket is {ending.ticket}{why}, not {expected.ticket}"
    elif expected.reason and ending.reason not in expected.reason:
        yield f"the reason is {ending.reason or 'empty'}, not {' or '.join(expected.reason)}"
    elif ending.reason in BREAKDOWNS and ending.reason not in expected.reason:
        yield f"staff got the ticket only because the AI broke down ({ending.reason})"
    if expected.priority not in ("", ending.priority):
        yield f"the priority is {ending.priority}, not {expected.priority}"


def _problems(expected: Expected, ending: Ending) -> Iterator[str]:
    # Which problem comes first is the desk's choice.
    if expected.problems is not None and Counter(expected.problems) != Counter(ending.problems):
        yield f"the problems are [{', '.join(ending.problems)}], not [{', '.join(expected.problems)}]"


def _account(expected: Expected, ending: Ending) -> Iterator[str]:
    wanted = merged(ending.account, expected.account)
    for name in expected.account:
        if name not in ending.account or ending.account[name] != wanted[name]:
            found, right = (
                json.dumps(each.get(name), ensure_ascii=False) for each in (ending.account, wanted)
            )
            yield f"the account's {name} is {found}, not {right}"


def _calls(expected: Expected, ending: Ending) -> Iterator[str]:
    yield from (f"the desk never called {key}" for key in expected.calls if key not in ending.calls)
    yield from (f"the desk called {key}" for key in expected.never_calls if key in ending.calls)


def _words(expected: Expected, ending: Ending) -> Iterator[str]:
    said = ending.desk_said
    yield from (f"the desk never said “{each}”" for each in expected.told if not mentions(said, each))
    yield from (f"the desk said “{each}”" for each in expected.never_told if mentions(said, each))
