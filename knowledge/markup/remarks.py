"""Takes comments out of Markdown, and sets its code aside so that nothing in it is taken for one."""

import re
from dataclasses import dataclass, field

from django.utils.functional import cached_property
from markdown_it import MarkdownIt

from support.markdown import bounds

# Unicode sets these apart for a program's own use.
KEPT = re.compile("\ufdd2([0-9]+)\ufdd3")
RESERVED = re.compile("[\ufdd0-\ufdd4]")
GAP = "\ufdd4"  # where a comment stood

_INDENT = r"[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?"
_EMPTY_DEFINITION = r"[^\]\n^]{0,999}\]:[ \t]*(?:#|<>)(?![\w-])"
# How each tool's comments open and close.
COMMENTS = {
    "html": (r"<!(?=--)", r"--!?>"),
    "mdx": (r"\{\{?[ \t-]*/\*", r"\*/[\s-]{0,20}\}\}?"),
    "liquid": (r"\{%-?\s{0,20}comment\b", r"\{%-?\s{0,20}endcomment\s{0,20}-?%\}"),
    "liquid_line": (r"\{%-?\s{0,20}#", r"%\}"),
    "jinja": (r"\{#-?(?=\s)", r"#\}"),
    "hugo": (r"\{\{[<%] ?comment\b", r"\{\{[<%] ?/comment ?[>%]\}\}"),
    "kramdown": (r"\{::comment\}", r"\{:/(comment)?\}"),
    "critic": (r"\{>>", r"<<\}"),
    # Not “100%%”, a batch file's “%%i”, a template's “%%NAME%%” or a notebook's “%%time”.
    "obsidian": (r"(?<![\d%'\"=])%%(?![%~=\[]|[a-zA-Z]\s+(?i:in)\b|[a-zA-Z](?![\w ])|[a-z]+$)", r"%%"),
}
CLOSERS = {name: re.compile(closer) for name, (_, closer) in COMMENTS.items()}
OPENER = re.compile(
    "|".join(
        [
            rf"(?P<fence>^{_INDENT}(?P<ticks>`{{3,}}(?=[^`\n]*$)|~{{3,}}(?=[^~\n]*$)))",
            # A link definition that leads nowhere, which is how plain Markdown has always held a comment.
            rf"(?P<definition>^{_INDENT}\[(?:(?://|(?i:comment))\]:|{_EMPTY_DEFINITION}))",
            r"(?P<indented>^(?: {4}|\t))",
            r"(?P<text>\\[^\w\s]|%%[\w.-]+%%|(?<!\S)[\"“]<!--[^<>\n]{0,200}-->[\"”])",
            r"(?P<span>`+)",
            *(f"(?P<{name}>{opener})" for name, (opener, _) in COMMENTS.items()),
        ]
    ),
    re.MULTILINE,
)
PARAGRAPH_END = re.compile(r"\n(?=[ \t>]*(?:\n|<!--|<div|```|[-*+#|] |\d+\. |\[//\]))|\Z")
# What is indented under these is their content, and no code.
CONTAINER = re.compile(r"<[a-zA-Z]|===|!!!|\?\?\?|\{[%{]|:::")

_blocks = MarkdownIt("commonmark", {"html": False}).disable("inline").use(bounds.plugin)


@dataclass
class Shelf:
    """Holds pieces of text while the rest is rewritten."""

    pieces: list[str] = field(default_factory=list)

    def keep(self, text: str) -> str:
        """Lines, their indent and a table's pipes stay in view, since what is around them may move."""
        return re.sub(r"[^\s|][^\n|]*(\n[ \t]*(?=\n))*", lambda piece: self.keep_whole(piece[0]), text)

    def keep_whole(self, text: str) -> str:
        self.pieces.append(text)
        return f"\ufdd2{len(self.pieces) - 1}\ufdd3"

    def restore(self, text: str) -> str:
        return KEPT.sub(lambda kept: self.pieces[int(kept[1])], text)


def remove_comments(text: str, shelf: Shelf) -> tuple[str, bool]:
    """The text with its code on the shelf, and whether it had a comment."""
    text = RESERVED.sub("", text)
    scanner, parts, position = _Scanner(text), [], 0
    while opener := OPENER.search(text, position):
        start = opener.start()
        parts.append(text[position:start])
        if opener[0].startswith((" ", "\t")) and start in scanner.indented_code:
            position = scanner.line_end(start)
            parts.append(shelf.keep_whole(text[start:position]))
        else:
            position, is_comment = scanner.end_of(opener)
            parts.append(GAP if is_comment else shelf.keep(text[start:position]))
    marked = "".join([*parts, text[position:]])
    return _close_gaps(marked), GAP in marked


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self._found: dict[re.Pattern[str], re.Match[str] | None] = {}

    def end_of(self, opener: re.Match[str]) -> tuple[int, bool]:
        """Where the thing ends, and whether it is a comment."""
        start, end, kind = opener.start(), opener.end(), opener.lastgroup or ""
        if kind == "fence":
            fence = re.compile(rf"(?m)^[ \t>]*{opener['ticks'][0]}{{{len(opener['ticks'])},}}[ \t]*$")
            closer = self._next(fence, self.line_end(end))
            return closer.end() if closer else self.line_end(end), False
        if kind == "span":
            closer = self._next(re.compile(rf"(?<!`)`{{{end - start}}}(?!`)"), end)
            return closer.end() if closer and closer.end() <= self._paragraph_end(end) else end, False
        if kind == "definition":
            return self._definition_end(end), True
        if kind in ("text", "indented"):
            return end, False
        opens_line = not self.text[max(start - 4, 0) : start].rpartition("\n")[2].strip()
        closer = self._next(CLOSERS[kind], end)
        # Two sentences that each mention “%%” have no comment between them.
        if closer and (kind != "obsidian" or opens_line or closer.end() <= self._paragraph_end(end)):
            return closer.end(), True
        # One that opens a line and is never closed hides the rest, as it does in the author's preview.
        return (len(self.text), True) if opens_line and kind in ("html", "liquid") else (end, False)

    def _next(self, pattern: re.Pattern[str], position: int) -> re.Match[str] | None:
        """The last answer is used again while it holds, so that no stretch of text is searched twice."""
        found = self._found.get(pattern)
        if pattern not in self._found or (found and found.start() < position):
            found = self._found[pattern] = pattern.search(self.text, position)
        return found

    def line_end(self, position: int) -> int:
        end = self.text.find("\n", position)
        return len(self.text) if end < 0 else end

    def _paragraph_end(self, position: int) -> int:
        found = self._next(PARAGRAPH_END, position)
        return found.start() if found else len(self.text)

    def _definition_end(self, position: int) -> int:
        """Its words stand in brackets or quotes, which may run over several lines."""
        end = self.line_end(position)
        words = self.text[position:end].strip().lstrip("#<> \t")
        closer = {"(": ")", '"': '"', "'": "'"}.get(words[:1])
        if closer and (len(words) == 1 or not words.endswith(closer)):
            found = self._next(re.compile(rf"(?m){re.escape(closer)}[ \t]*$"), end)
            blank = self._next(re.compile(r"\n[ \t]*\n"), end)
            if found and not (blank and blank.start() < found.start()):
                return found.end()
        return end

    @cached_property
    def indented_code(self) -> set[int]:
        """The position at which each line of indented code starts."""
        tokens = bounds.parse(_blocks, self.text) or []
        code = {n for token in tokens if token.type == "code_block" for n in range(*token.map or (0, 0))}
        starts, start, is_contained = set(), 0, False
        for number, line in enumerate(self.text.split("\n")):
            if line[:1].strip():
                is_contained = bool(CONTAINER.match(line))
            if number in code and not is_contained:
                starts.add(start)
            start += len(line) + 1
        return starts


def _close_gaps(text: str) -> str:
    """A line that held only comments goes too, or it would end a table or a paragraph."""
    lines: list[str] = []
    follows_a_gap = False
    for line in text.split("\n"):
        if GAP in line:
            line = re.sub(rf"(?<=\S) {GAP}(?=[ .,;:!?]|$)|(?<!\S){GAP} |{GAP}", "", line)
            if follows_a_gap := not line.strip(" \t>"):
                continue
        is_spare = follows_a_gap and not line.strip() and not (lines and lines[-1].strip())
        if not is_spare:
            lines.append(line)
        follows_a_gap = False
    return "\n".join(lines)
