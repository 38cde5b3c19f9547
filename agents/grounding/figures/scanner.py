"""Finds every figure in a text."""

import re
from collections.abc import Iterator

from agents.grounding.figures.dates import date_at, time_at
from agents.grounding.figures.figure import Figure
from agents.grounding.figures.identifiers import EMAIL, address_at, code_at, phone_at
from agents.grounding.figures.numerals import IN_WORDS
from agents.grounding.figures.quantities import CURRENCY_AHEAD, quantity_at

# A figure begins at a number, or at a word that has one in it or after it.
_START = re.compile(
    rf"{EMAIL.pattern}|[+(](?=[+ ]?\d)|(?:(?<![A-Za-z])|(?=\W))(?:{CURRENCY_AHEAD})(?= ?\d)|(?<![A-Za-z\d])\d"
    rf"|(?<![A-Za-z\d])[A-Za-z]{{1,40}}\d|(?<![^\W_])[^\W\d_][\w-]{{0,40}}"
    r"(?=(?:[.,]| the| de| of| Stra\w+e)? \d|::|:\w{1,4}:)"
    rf"|(?i:{IN_WORDS})|(?<![A-Za-z])[vV](?=\.\d)"
)
_STEP_WORDS = (
    "steps?|solution|remedy|method|workaround|schritte?n?|étapes?|pasos?|passos?|passaggio|stap|krok|шаг"
    "|ステップ|手順|步骤"
)
_STEP_NUMBER = re.compile(
    r"^[ >#|*+-]{0,12}(?:\d{1,3}[.)、](?= |$|[^\x00-\x7f])|\[\d\d?\]"
    r"|(?:option|case|scenario|part|approach) \d(?=[:.)]| [-—(]|$))"
    r"|(?<!\w)\(\d\)|(?<=[.!?] )\d[.)](?= \w)|(?<=: )1[.)](?= \w)"
    rf"|(?<![a-z])(?:{_STEP_WORDS}) ?\d\d?"
    r"(?:(?:-|, | to | and | or | through | bis | und )\d\d?){0,6}(?![.,]?\d)",
    re.IGNORECASE | re.MULTILINE,
)


def figures_in(text: str) -> Iterator[Figure]:
    """Yields the figures in order. The text must have been through `normalize`."""
    steps = {place for step in _STEP_NUMBER.finditer(text) for place in range(*step.span())}
    place = 0
    while start := _START.search(text, place):
        figure = _figure_at(text, start.start())
        if figure and (figure.start not in steps or figure.days or figure.amounts):
            yield figure
        place = figure.end if figure else start.start() + 1


def _figure_at(text: str, start: int) -> Figure | None:
    if figure := address_at(text, start) or date_at(text, start) or time_at(text, start):
        return figure
    quantity, phone = quantity_at(text, start), phone_at(text, start)
    # "1 200 000 euros" is grouped as a phone number might be.
    if phone and not (quantity and quantity.amounts and quantity.end >= phone.end):
        return phone
    if quantity:
        return quantity
    code = code_at(text, start)
    if code and (size := re.fullmatch(r"[A-Za-z]+(\d+[mMgG])", code.text)):  # An example is "-Xmx512m".
        code.gives.update(*(each.gives for each in figures_in(size[1])))
    return code
