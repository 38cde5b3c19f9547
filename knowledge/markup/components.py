"""The tabs, notes and folds of documentation tools, in Markdown or HTML that needs no such tool."""

import re
from html import escape

from knowledge.markup import marks

# MkDocs indents the content under a line such as `=== "Windows"` or `!!! note "Mind"`.
INDENTED = re.compile(r"([ \t]*)(?:(===)[+!]{0,2}|(?:!!!|\?\?\?\+?) +([\w-]+)[\w -]*?)(?: +\"(.*)\")?[ \t]*")
_NAMES = "TabItem|Tab|Accordion|Expandable|Collapsible"
_QUOTED = r"""(?:[^<>"'{}]|"[^"]{0,300}"|'[^']{0,300}'|\{[^<>]{0,500}?\}+(?=[\s>]))"""
PANEL = re.compile(rf"<(?:{_NAMES})(\s{_QUOTED}{{0,500}})>|\{{(?:%|\{{[<%]) ?tab (.{{0,300}}?)[%>]\}}\}}?")
PANEL_END = re.compile(rf"</(?:{_NAMES})>|\{{(?:%|\{{[<%]) ?(?:end|/ ?)tab ?[%>]\}}\}}?")
GROUP = re.compile(
    rf"</?(?:Tabs|AccordionGroup)(?:\s{_QUOTED}{{0,500}})?>"
    r"|\{(?:%|\{[<%]) ?(?:end|/ ?)?tab(?:s|pane)\b.{0,300}?[%>]\}\}?"
)
THEME_IMPORT = re.compile(r"(?m)^import .{1,200} from ['\"]@(?:theme|site|docusaurus|astrojs)\b.*\n*")


def rewrite(text: str) -> str:
    text = _dedent_blocks(THEME_IMPORT.sub("", text))
    if not (PANEL.search(text) and PANEL_END.search(text)):
        return text
    text = re.sub(rf"(?m)^[ \t]*(?:{GROUP.pattern})", "", text)
    return PANEL_END.sub("</details>", PANEL.sub(_as_details, text))


def _as_details(panel: re.Match[str]) -> str:
    written = panel[1] or panel[2]
    names = (rf"\b{name}=\{{?([\"'])(.*?)\1" for name in ("label", "title", "header", "name", "value"))
    label = next(filter(None, (re.search(name, written) for name in [*names, r"([\"'])(.*?)\1"])), None)
    return f"<details><summary>{escape(label[2] if label else written.strip(), quote=False)}</summary>"


def _dedent_blocks(text: str) -> str:
    lines: list[str] = []
    blocks: list[re.Match[str]] = []  # the line that opened each
    for line in text.split("\n"):
        ends_a_tab = False
        if blocks and line.strip():
            line = line.expandtabs(4)
            while blocks and len(line) - len(line.lstrip()) < len(blocks[-1][1].expandtabs(4)) + 4:
                ends_a_tab |= bool(blocks.pop()[2])
        opener = INDENTED.fullmatch(line) if len(line) < 300 else None
        line = line[4 * len(blocks) :]
        margin = line[: len(line) - len(line.lstrip())]
        if opener and (opener[3] or opener[4]):
            blocks.append(opener)
            label = opener[4] or opener[3].capitalize()
            line = f"{margin}#### {label}" if opener[2] else f"{margin}**{label}**"
        if ends_a_tab and not line.lstrip().startswith("#"):
            lines += [margin + marks.PANEL_END, ""]
        lines.append(line)
    return "\n".join(lines)
