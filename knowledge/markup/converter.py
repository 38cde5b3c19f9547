"""Writes a page that has been cleared of what is unseen as Markdown."""

import re
from typing import Any
from urllib.parse import urljoin

from bs4 import Tag
from markdownify import MarkdownConverter, chomp

from knowledge.markup import grids, icons, marks, tables, tree
from knowledge.markup.styles import RAISED, STRUCK
from knowledge.markup.tree import BLOCKS, attribute, words_of
from knowledge.markup.unseen import looks_of

_NAMES = "|".join(sorted(tree.ELEMENTS))
# Text that would be taken for a mark, a comment or a tag when the article is read as Markdown.
FALSE_MARK = re.compile(
    r"~(?=~)|(?<=~)~|%(?=%)|\{(?=[%#/:>{])|<(?=!--)"
    rf"|<(?=(?:{_NAMES})\s[^<>]{{0,500}}=|/(?:{_NAMES})>|\w[^<>]{{0,500}}(?:hidden|none))",
    re.IGNORECASE,
)
LONGEST_REPEATED = 100  # of a note that runs across a whole table
Parents = set[str]


class Converter(MarkdownConverter):
    def __init__(self, *, size: int, base_url: str = "", images_url: str = "") -> None:
        super().__init__(
            heading_style="atx", bullets="-", escape_underscores=False, wrap=True, wrap_width=None
        )
        self.base_url, self.images_url = base_url, images_url
        self.budget = tables.Budget(1_000_000 + 10 * size)
        self.numbers: dict[int, int] = {}

    def write(self, content: Tag) -> str:
        tables.name_by_role(content)
        return marks.finish(self.process_tag(content, set()))

    def plain(self, heading: Tag) -> str:
        """The heading's words with no Markdown, as a title holds them."""
        tree.remove(heading.find_all(["svg", "img"]))
        heading.name = "span"
        return " ".join(marks.finish(self.process_tag(heading, {"_noformat"})).split())

    def process_tag(self, node: Tag, parent_tags: Any = None) -> str:
        looks = looks_of(node)
        is_struck = (STRUCK in looks or node.name in ("s", "del", "strike")) and "_struck" not in parent_tags
        if is_struck:
            parent_tags = parent_tags | {"_struck"}
        if node.name == "ol":
            self._number(node)
        if node.name == "table":
            return self._table(node, parent_tags)
        text = "" if node.name == "svg" else self._convert(node, parent_tags)
        if not text.strip() and node.name != "img" and "_noformat" not in parent_tags:
            words = icons.words_for(node, in_cell="_cell" in parent_tags)
            text = f" {words} " if words and "_cell" in parent_tags else words or text
        if RAISED in looks and node.name != "sup" and node.name not in BLOCKS:
            text = marks.raised(text)
        return marks.struck(text) if is_struck and node.name not in BLOCKS and not node.find(BLOCKS) else text

    def _convert(self, node: Tag, parent_tags: Parents) -> str:
        """Marks cannot reach across blocks, so a struck-out block has each of its own lines marked."""
        if "_struck" in parent_tags and (node.name in BLOCKS or node.find(BLOCKS)):
            marks.wrap_runs(node)
        return super().process_tag(node, parent_tags)

    def get_conv_fn(self, tag_name: str) -> Any:
        if tag_name in ("s", "del"):
            return None
        plain_blocks = ("td", "th", "tr", "thead", "tbody", "tfoot", "caption", "dd")
        own = None if tag_name in plain_blocks else super().get_conv_fn(tag_name)
        return own or (self.convert_div if tag_name in BLOCKS else None)

    def escape(self, text: str, parent_tags: Parents) -> str:
        return FALSE_MARK.sub(r"\\\g<0>", super().escape(text.replace("\N{SOFT HYPHEN}", ""), parent_tags))

    def convert_x_struck(self, el: Tag, text: str, parent_tags: Parents) -> str:
        return marks.struck(text)

    def convert_x_panel_end(self, el: Tag, text: str, parent_tags: Parents) -> str:
        return "" if "_cell" in parent_tags else f"\n\n{marks.PANEL_END}\n\n"

    def convert_sup(self, el: Tag, text: str, parent_tags: Parents) -> str:
        return marks.raised(text)

    def convert_sub(self, el: Tag, text: str, parent_tags: Parents) -> str:
        before = el.previous_sibling.text[-1:] if el.previous_sibling else ""
        return text.translate(marks.LOWERED) if before.isdigit() else text

    def convert_button(self, el: Tag, text: str, parent_tags: Parents) -> str:
        return f"{text} " if isinstance(el.next_sibling, Tag) else text

    convert_label = convert_option = convert_button

    def convert_hN(self, n: int, el: Tag, text: str, parent_tags: Parents) -> str:
        if "_cell" in parent_tags or not text.strip():
            return self.convert_div(el, text, parent_tags)
        return super().convert_hN(n, el, text, parent_tags)

    def convert_pre(self, el: Tag, text: str, parent_tags: Parents) -> str:
        lines = text.strip("\n").rstrip().replace("  \n", "\n")
        if "_cell" in parent_tags:
            return "".join(f"\n{self.convert_code(el, line, set())}\n" for line in lines.split("\n"))
        fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", lines))])
        return f"\n\n{fence}\n{lines}\n{fence}\n\n" if lines else ""

    def convert_div(self, el: Tag, text: str, parent_tags: Parents) -> str:
        if "pre" in parent_tags:  # Highlighters put each line of code in one.
            return text.removesuffix("\n") + "\n"
        return super().convert_div(el, text, parent_tags)

    def convert_list(self, el: Tag, text: str, parent_tags: Parents) -> str:
        return super().convert_list(el, text, parent_tags) if text.strip() else "\n\n"

    convert_ul = convert_ol = convert_list

    def convert_li(self, el: Tag, text: str, parent_tags: Parents) -> str:
        if not (text := text.strip()):
            return ""
        bullet = "" if "_cell" in parent_tags else "- "
        if id(el) in self.numbers:
            bullet = f"{self.numbers[id(el)]}. "
        return bullet + re.sub(r"\n(?=.)", "\n" + " " * len(bullet), text) + "\n"

    def convert_a(self, el: Tag, text: str, parent_tags: Parents) -> str:
        written = attribute(el, "href")
        if written.startswith("#") and text.strip() in ("¶", "#", "§", "↑", "↩", "\N{ZERO WIDTH SPACE}"):
            return ""
        address = "" if written.startswith("#") else _resolved(written, self.base_url)
        before, after, label = chomp(text)
        if not label or "_noformat" in parent_tags or not re.match(r"(?i)https?://|mailto:", address):
            return text
        if words_of(el) == address:
            return f"{before}<{address}>{after}"
        if "\n" in label:  # A card's heading and text are all one link.
            label = " ".join(re.sub(r"(?m)^#+ ", "", label).split())
            before = after = "\n\n" if text.startswith("\n") else " "
        return f"{before}[{label}]({address}){after}"

    def convert_img(self, el: Tag, text: str, parent_tags: Parents) -> str:
        size = f"width:{el.get('width')};height:{el.get('height')};{attribute(el, 'style')};".lower()
        if re.search(r"(?<![\w-])(width|height)\s*:\s*[01](px)?\s*[;!]", size):
            return ""  # a tracking pixel or a spacer
        alt = self.escape(icons.words_for(el, in_cell="_cell" in parent_tags), parent_tags)
        # A page that loads its pictures late has a blank one in `src`.
        source = attribute(el, "data-src", "data-lazy-src", "src") or attribute(el, "srcset").split(" ")[0]
        if not source or "_noformat" in parent_tags or "emoji" in attribute(el, "class"):
            return alt
        address = _resolved(source, self.base_url if source.startswith("/") else self.images_url)
        gap = " " if str(el.get("alt", "")).startswith(" ") else ""
        return "{}![{}]({})".format(gap, re.sub(r"[\[\]]", r"\\\g<0>", alt), address)

    def convert_video(self, el: Tag, text: str, parent_tags: Parents) -> str:
        """A video is written as its address. Its own text is only for a browser that cannot play it."""
        address = _resolved(attribute(el.find("source") or el, "src"), self.base_url)
        return f"<{address}>" if re.match(r"(?i)https?://", address) else ""

    def _number(self, steps: Tag) -> None:
        items = [item for item in steps.find_all("li") if item.find_parent(["ol", "ul"]) is steps]
        step = -1 if steps.has_attr("reversed") else 1
        number = _integer(steps, "start", len(items) if step < 0 else 1)
        for item in items:
            self.numbers[id(item)] = _integer(item, "value", number)
            number = self.numbers[id(item)] + step

    def _table(self, node: Tag, parent_tags: Parents) -> str:
        table = tables.lay_out(node, self.budget)
        if table is None:
            for part in [node, *tables.parts_of(node, ("td", "th"))]:
                part.name = "div"
            return self._convert(node, parent_tags)
        texts = {id(None): ""}
        for row in table.rows:
            for cell in row:
                if cell and id(cell) not in texts:
                    texts[id(cell)] = self._cell(cell, node, parent_tags | {"_cell"})
        grid = [[texts[id(cell)] for cell in row] for row in table.rows]
        for row, cells in zip(table.rows, grid, strict=True):
            if tables.is_one_cell(row) and len(cells[0]) > LONGEST_REPEATED:
                cells[1:] = []
        self.budget.spend(sum(len(text) for cells in grid for text in cells))
        write = grids.table_as_lines if "_cell" in parent_tags else grids.markdown_table
        titles = [self._cell(title, node, parent_tags) for title in table.titles]
        return "\n\n".join(["", *filter(None, titles), write(grid, header_rows=table.header_rows), ""])

    def _cell(self, cell: Tag, table: Tag, parent_tags: Parents) -> str:
        for row_or_section in cell.parents:
            if row_or_section is table:
                break
            if STRUCK in looks_of(row_or_section):
                parent_tags = parent_tags | {"_struck"}
        cell.name = "div"  # In a cell, markdownify would run lines together and drop the pictures.
        return self.process_tag(cell, parent_tags).strip()


def _integer(tag: Tag, name: str, default: int) -> int:
    number = re.match(r"[0-9]{1,9}", attribute(tag, name))
    return int(number[0]) if number else default


def _resolved(address: str, base: str) -> str:
    address = re.sub(r"[\t\n]", "", address)
    if address and not address.startswith("data:"):
        try:
            address = urljoin(base or ("https:" if address.startswith("//") else ""), address)
        except ValueError:
            return ""
    # These would end the address early in Markdown.
    return re.sub(r"[ ()<>|]", lambda found: f"%{ord(found[0]):02X}", address)
