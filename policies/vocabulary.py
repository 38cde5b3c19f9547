"""Checks that a tool's expressions are valid, and read only names that can have a value."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from policies.expressions.errors import Undecided
from policies.expressions.scope import FROM_THE_SERVER, ROOTS, names_in
from policies.expressions.syntax import syntax_error
from policies.expressions.templates import Placeholder, split

WORD_IN_BRACES = re.compile(r"\{([A-Za-z_][\w.-]*)\}")
_SPACED_OR_DOUBLED = re.compile(r"(?<!\\)\{[{\s]\s*((\w+)\.[\w-]*)")
_PATH_IN_BRACES = re.compile(r"(?<!\\)\{(?:\w+\()*(\w+)\.\w")
_USABLE = f"Use {', '.join(FROM_THE_SERVER)}, today, arguments.NAME, chosen.NAME, results.TOOL or steps.ID."


@dataclass(frozen=True)
class Vocabulary:
    """What one tool may read. None stands for a field that is broken, and has an error of its own."""

    arguments: Collection[str] | None
    required: Collection[str] | None
    chosen: Collection[str] | None
    tools: Collection[str]

    def expression_error(self, expression: str) -> str | None:
        if self._argument_named(expression):
            return None
        return syntax_error(expression) or _first(map(self._name_error, sorted(names_in(expression))))

    def template_error(self, text: str, *, escapes: bool = False) -> str | None:
        """`escapes` is for words that people read, where a backslash keeps a brace as it is."""
        for found in _SPACED_OR_DOUBLED.finditer(text):
            # Other services have templates of their own, so only what is surely meant for us is refused.
            is_ours = found[2] in ("results", "chosen") and not self._name_error(found[1])
            if is_ours or found[2] in ("customer", "ticket", "arguments"):
                return "A placeholder has single braces and no spaces, such as {customer.email}."
        try:
            parts = split(text, escapes=escapes)
        except Undecided as error:
            return str(error)
        expressions = [part.expression for part in parts if isinstance(part, Placeholder)]
        for expression in expressions:
            text = text.replace(f"{{{expression}}}", " ")
        return _first(map(self.expression_error, expressions)) or self._literal_error(text, escapes=escapes)

    def reads_an_optional_argument(self, expression: str) -> bool:
        names = [expression] if self._argument_named(expression) else names_in(expression)
        read = [name.partition(".")[2] for name in names if name.startswith(("arguments.", "chosen."))]
        return self.required is not None and any(name not in self.required for name in read)

    def _argument_named(self, expression: str) -> bool:
        """An argument's own name may hold dots."""
        root, _, name = expression.partition(".")
        return (
            root == "arguments"
            and name in (self.arguments or ())
            and bool(WORD_IN_BRACES.fullmatch(f"{{{expression}}}"))
        )

    def _name_error(self, name: str) -> str | None:
        root, _, member = name.partition(".")
        if name in (*FROM_THE_SERVER, "today", "arguments") or (root == "steps" and member):
            return None
        if root == "item":
            return "Only a runbook's step with “each” has an item. Have the step pass it as an argument."
        causes = {
            "arguments": (self.arguments, "is not among the properties of the arguments' schema"),
            "chosen": (self.chosen, f"needs a choose_from for the argument “{member}”"),
            "results": (self.tools, "names no tool of this product"),
        }
        if root not in causes or not member:
            return f"“{name}” is not a placeholder or a name that can be read.{self._advice(name)}"
        known, cause = causes[root]
        return None if known is None or member in known else f"{name} {cause}.{did_you_mean(member, known)}"

    def _literal_error(self, text: str, *, escapes: bool) -> str | None:
        """Finds a mistyped placeholder, which would otherwise be sent or shown as it stands."""
        for found in WORD_IN_BRACES.finditer(text):
            before = text[: found.start()]
            is_graphql = before.count("{") > before.count("}") and "." not in found[1]
            is_graphql = is_graphql and not before.endswith(('"', "'"))
            if not is_graphql and not (escapes and before.endswith("\\")):
                return f"{found[0]} is not a placeholder.{self._advice(found[1])}"
        for found in _PATH_IN_BRACES.finditer(text):
            if found[1] not in ROOTS and (hint := did_you_mean(found[1], ROOTS, cutoff=0.8)):
                return f"A placeholder cannot read “{found[1]}”.{hint}"
        return None

    def _advice(self, name: str) -> str:
        members = {"chosen": self.chosen, "arguments": self.arguments, "results": self.tools}
        known = [*FROM_THE_SERVER, *(f"{root}.{each}" for root in members for each in members[root] or ())]
        root, dot, rest = name.partition(".")
        if meant := [each for each in known if each.partition(".")[2] == root]:
            return f" Did you mean “{meant[0]}{dot}{rest}”?"
        start = ".".join(name.split(".")[:2])
        return did_you_mean(start, [*known, "today"], cutoff=0.8) or f" {_USABLE}"


def did_you_mean(word: str, known: Iterable[str], *, cutoff: float = 0.6) -> str:
    """Returns a sentence to append to an error, with its leading space, or nothing."""
    spellings = {each.casefold(): each for each in known}
    meant = get_close_matches(word.casefold(), spellings, n=1, cutoff=cutoff)
    return f" Did you mean “{spellings[meant[0]]}”?" if meant else ""


def _first(errors: Iterable[str | None]) -> str | None:
    return next(filter(None, errors), None)
