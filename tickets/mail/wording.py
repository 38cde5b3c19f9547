"""Patterns for the fixed lines of templates/mail/reply.txt, as each catalogue translates them.

A line that the template no longer has stays here, because old mails are still answered.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache

from django.conf import settings
from django.utils.translation import gettext as _

from support.languages import speaking

# A long link may be broken over several lines.
LINK = r"(?:https?://|mailto:|www\.)[!-;=?-~]+(?:(?<=.{60})\n[> ]*(?!http)(?=[!-~]*[/=%&])[!-~]+(?!.))*"
# Programs and filters add a link's target, or its host, after it.
LINKS = rf"(?:\]?[\s>]*[(<\[]?{LINK}>?)(?:(?:[ ]?|\s[> ]*)[(<\[]{LINK}>?| ?\[[\w.-]+\.\w+\]){{0,3}}"
# Japanese has no spaces, and a line may break after any of its characters.
LETTERS = r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+"


def all_languages() -> tuple[str, ...]:
    return tuple(tag for tag, _name in settings.LANGUAGES)


@cache
def footer_line(languages: tuple[str, ...]) -> re.Pattern[str]:
    """The group `distinct` holds a line that no customer would write."""
    answer = _any_of(languages, lambda: [_("You can answer this mail.")], needs_ending=False)
    person = _any_of(
        languages,
        lambda: [_("See the ticket, or talk to a person:"), _("Reply, or talk to a person:")],
        needs_ending=False,
    )
    before_a_link = _any_of(
        languages,
        lambda: [
            _("See the ticket:"),
            _("Reply:"),
            _("That solved it:"),
            _("How did we do? Good:"),
            _("Bad:"),
        ],
    )
    alone = _any_of(languages, lambda: [_("See the ticket:")], needs_ending=False)
    return re.compile(rf"(?P<distinct>{answer}|{person}(?:{LINKS})?)|{before_a_link}{LINKS}|{alone}")


@cache
def heading(languages: tuple[str, ...]) -> re.Pattern[str]:
    """Matches the line that says who wrote our mail."""
    lines = _in_each(
        languages,
        lambda: [_("Our AI assistant wrote:"), _("Our team wrote:"), _("%(name)s wrote:")],
    )
    shapes = (r"\s?".join(map(re.escape, line.split())) for line in lines)
    return re.compile("|".join(shapes).replace(re.escape("%(name)s"), r"\S+(?: \S+){0,2}"))


def _in_each(languages: Iterable[str], translate: Callable[[], list[str]]) -> list[str]:
    """Lists the longest first, since one language's line may be the start of another's."""
    lines: set[str] = set()
    for language in languages:
        with speaking(language):
            lines.update(translate())
    return sorted(lines, key=lambda line: (-len(line), line))


def _any_of(
    languages: Iterable[str], translate: Callable[[], list[str]], *, needs_ending: bool = True
) -> str:
    return f"(?:{'|'.join(_phrase(line, needs_ending) for line in _in_each(languages, translate))})"


def _phrase(line: str, needs_ending: bool) -> str:
    """Matches the line however a mail program has wrapped it, marked it or changed its punctuation."""
    words = list(re.finditer(LETTERS, line))
    start, end = words[0].start(), words[-1].end()
    signs = re.escape("".join(sorted(set(re.findall(r"[^\w\s]", line[start:end])) - set(">*,.?"))))
    middle = rf"[\s>*_,.?{signs}]*".join(word[0] for word in words)
    opening = f"(?:{re.escape(line[:start])})?" if start else ""
    ending = r"[\s>]*".join(map(re.escape, re.split(r"\s", line[end:])))  # French has a space before “:”.
    return opening + middle + (ending if needs_ending else f"(?:{ending})?")
