"""Lays a flow out for an SVG, one box to a row.

A step hangs under the last step that leads to it, and any other way there is drawn as a "go to". The
longest branch carries straight on down and the others are indented, so the picture stays narrow.
"""

import textwrap
from collections import defaultdict
from dataclasses import dataclass

from runbooks.authoring import subject_of
from runbooks.editor.cards import KIND_NAMES
from runbooks.engine import Flow
from runbooks.steps import END, NO, YES, If, Step, UseTool

MARGIN, INDENT, RAIL = 4, 36, 16
BOX_WIDTH, PILL_HEIGHT, LINE_HEIGHT = 330, 22, 16
LINE_CHARACTERS, MOST_LINES = 48, 3
GAP, LABELLED_GAP = 18, 30


@dataclass(frozen=True)
class Box:
    kind: str  # a step's kind, "jump" or "end"
    x: int
    y: int
    width: int
    height: int
    heading: str
    lines: list[str]
    whole_text: str = ""
    number: int | None = None


@dataclass(frozen=True)
class Arrow:
    path: str
    label: str
    x: int
    y: int


class Diagram:
    def __init__(self, flow: Flow) -> None:
        self.boxes: list[Box] = []
        self.arrows: list[Arrow] = []
        self.height = MARGIN
        self._flow = flow
        self._numbers = {step.id: number for number, step in enumerate(flow.steps, start=1)}
        self._exits = {step.id: _exits(flow, step) for step in flow.steps}
        self._parents = {target: step_id for step_id, exits in self._exits.items() for target in exits}
        self._sizes: dict[str, int] = {}
        for step in reversed(flow.steps):
            self._sizes[step.id] = 1 + sum(self._size(step.id, target) for target in self._exits[step.id])
        self._draw_from(flow.first.id, self._add_step(flow.first, MARGIN))
        self.height += MARGIN
        self.width = MARGIN + max(box.x for box in self.boxes) + BOX_WIDTH

    def _size(self, step_id: str, target: str) -> int:
        """How many steps are drawn along this branch."""
        return self._sizes[target] if target != END and self._parents[target] == step_id else 0

    def _draw_from(self, step_id: str, box: Box) -> None:
        while exits := self._exits[step_id]:  # A hand-off has none.
            *sides, main = sorted(exits, key=lambda target: self._size(step_id, target))
            for target in sides:
                side = self._follow(step_id, box, target, box.x + INDENT)
                if self._size(step_id, target):
                    self._draw_from(target, side)
            box = self._follow(step_id, box, main, box.x)
            if not self._size(step_id, main):
                return
            step_id = main

    def _follow(self, step_id: str, start: Box, target: str, x: int) -> Box:
        label = _cut(" / ".join(self._exits[step_id][target]), LINE_CHARACTERS - 8)
        self.height += LABELLED_GAP if label else GAP
        if self._size(step_id, target):
            box = self._add_step(self._flow[target], x)
        else:
            box = self._add_pill(target, x)
        turn = f"V{box.y - 22} H{x + RAIL} " if x != start.x else ""
        path = f"M{start.x + RAIL} {start.y + start.height} {turn}V{box.y - 1}"
        self.arrows.append(Arrow(path, label, x + RAIL + 10, box.y - 9))
        return box

    def _add_step(self, step: Step, x: int) -> Box:
        text = step.title if isinstance(step, UseTool) else subject_of(step)
        number = self._numbers[step.id]
        lines = textwrap.wrap(text, LINE_CHARACTERS, max_lines=MOST_LINES, placeholder=" …")
        heading = _cut(f"{number} · {KIND_NAMES[step.kind]} · {step.id}", LINE_CHARACTERS)
        height = PILL_HEIGHT + LINE_HEIGHT * len(lines) + 2
        return self._add(Box(step.kind, x, self.height, BOX_WIDTH, height, heading, lines, text, number))

    def _add_pill(self, target: str, x: int) -> Box:
        number = self._numbers.get(target)
        kind, heading = ("jump", _cut(f"Go to {number} · {target}", 40)) if number else ("end", "End")
        width = 22 + 7 * len(heading)
        return self._add(Box(kind, x, self.height, width, PILL_HEIGHT, heading, [], "", number))

    def _add(self, box: Box) -> Box:
        self.boxes.append(box)
        self.height += box.height
        return box


def _exits(flow: Flow, step: Step) -> dict[str, list[str]]:
    """Each place that the step leads to, with the answers that lead there."""
    exits = defaultdict(list)
    shown = {YES: "true", NO: "false"} if isinstance(step, If) else {}
    for label in step.outcomes:
        target = flow.after(step.id, label)
        exits[target.id if target else END].append(shown.get(label, label))
    return exits


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
