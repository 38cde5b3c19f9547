"""Settles what mammoth does not read in a Word file: hidden text, styles, list numbers and ragged rows."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
FLOATING = "{http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing}anchor"
STRICT = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
TEXT_PART = re.compile(r"word/(document\d*|footnotes|endnotes)\.xml")
NUMBER = "proofdesk-number-"  # the name of a bookmark that carries a list item's number through mammoth
LIST_ID = "pPr/numPr/numId"
LONGEST_CHAIN = 20  # of styles that are based on each other
WIDEST = 63  # columns, as in Word


def prepare(parts: dict[str, bytes]) -> bool:
    """Rewrites the parts that hold text. Returns whether any had text that a reader does not see."""
    styles = {style.get(f"{W}styleId"): style for style in _parse(parts, "word/styles.xml").iter(f"{W}style")}
    numbering = _parse(parts, "word/numbering.xml")
    had_hidden_text = False
    for name in filter(TEXT_PART.fullmatch, list(parts)):
        root = _parse(parts, name)
        had_hidden_text |= any(each.tag in (f"{W}delText", f"{W}commentReference") for each in root.iter())
        _hide_white_text(root, styles)
        had_hidden_text |= _settle_runs(root, None, styles)
        _number_lists(root, numbering, styles)
        _fill_rows(root)
        parts[name] = tostring(root, encoding="utf-8")
    return had_hidden_text


def _parse(parts: dict[str, bytes], name: str) -> Element:
    return fromstring(parts.get(name, b"<none/>").replace(STRICT, W[1:-1].encode()))


def _value(element: Element | None, path: str) -> str | None:
    found = None if element is None else element.find("/".join(W + name for name in path.split("/")))
    return None if found is None else found.get(f"{W}val", "true")


def _styled(element: Element, style_path: str, path: str, styles: dict[str | None, Element]) -> str | None:
    """A setting of the element's style, or of the styles on which that is based."""
    style = styles.get(_value(element, style_path))
    for _ in range(LONGEST_CHAIN):
        if style is None or (value := _value(style, path)) is not None:
            return None if style is None else value
        style = styles.get(_value(style, "basedOn"))
    return None


def _hide_white_text(root: Element, styles: dict[str | None, Element]) -> None:
    """White text is hidden only where no table, shading, page colour or floating shape can lie behind it."""
    if root.find(f"{W}background") is not None or root.find(f".//{FLOATING}") is not None:
        return
    for paragraph in root.findall(f"{W}body/{W}p"):
        behind = {each.tag for each in paragraph.iter()} & {f"{W}shd", f"{W}highlight", f"{W}pict"}
        if behind or _styled(paragraph, "pPr/pStyle", "pPr/shd", styles):
            continue
        for settings in paragraph.findall(f".//{W}r/{W}rPr"):
            if (_value(settings, "color") or "").upper() == "FFFFFF" and not _value(settings, "rStyle"):
                settings.insert(0, Element(f"{W}vanish"))


def _settle_runs(parent: Element, paragraph: Element | None, styles: dict[str | None, Element]) -> bool:
    def is_on(run: Element, setting: str) -> bool:
        value = _value(run, f"rPr/{setting}") or _styled(run, "rPr/rStyle", f"rPr/{setting}", styles)
        if value is None and paragraph is not None:
            value = _styled(paragraph, "pPr/pStyle", f"rPr/{setting}", styles)
        return value in ("true", "1", "on")

    had_hidden_text = False
    for child in parent:
        if child.tag == f"{W}r" and is_on(child, "vanish"):
            had_hidden_text |= child.find(f"{W}t") is not None
            child[:] = child.findall(f"{W}fldChar")  # Without its end, a link would run on.
        elif child.tag == f"{W}r" and (is_on(child, "strike") or is_on(child, "dstrike")):
            settings = child.find(f"{W}rPr")
            (SubElement(child, f"{W}rPr") if settings is None else settings).insert(0, Element(f"{W}strike"))
        had_hidden_text |= _settle_runs(child, child if child.tag == f"{W}p" else paragraph, styles)
    return had_hidden_text


def _number_lists(root: Element, numbering: Element, styles: dict[str | None, Element]) -> None:
    """Word counts on after a picture or a note, where HTML would start again at 1."""
    kinds = {kind.get(f"{W}abstractNumId"): kind for kind in numbering.iter(f"{W}abstractNum")}
    starts: dict[tuple[str | None, int], int] = {}
    for each in numbering.iter(f"{W}num"):
        for level in [*kinds.get(_value(each, "abstractNumId"), ()), *each]:
            if start := _value(level, "startOverride") or _value(level, "start"):
                starts[each.get(f"{W}numId"), int(level.get(f"{W}ilvl", 0))] = int(start)
    counts: dict[str, dict[int, int]] = defaultdict(dict)
    for paragraph in root.iter(f"{W}p"):
        name = _value(paragraph, LIST_ID) or _styled(paragraph, "pPr/pStyle", LIST_ID, styles)
        if name and name != "0" and any(text.text for text in paragraph.iter(f"{W}t")):
            depth = int(_value(paragraph, "pPr/numPr/ilvl") or 0)
            number = counts[name].get(depth, starts.get((name, depth), 1) - 1) + 1
            counts[name] = {above: n for above, n in counts[name].items() if above < depth} | {depth: number}
            paragraph.insert(0, Element(f"{W}bookmarkStart", {f"{W}name": f"{NUMBER}{number}"}))


def _fill_rows(root: Element) -> None:
    for row in root.iter(f"{W}tr"):
        # A bookmark among the cells or rows makes mammoth give up on the table's merged cells.
        row[:] = [child for child in row if child.tag != f"{W}bookmarkStart"]
        skipped = min(int(_value(row, "trPr/gridBefore") or 0), WIDEST)
        row[:0] = [Element(f"{W}tc") for _ in range(skipped)]
    for table in root.iter(f"{W}tbl"):
        table[:] = [child for child in table if child.tag != f"{W}bookmarkStart"]
