"""Small PDFs, drawn instruction by instruction. Positions are in points from the top left corner."""

import io

from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, read_object

WIDTH, HEIGHT = 600, 800
# Codes 1 to 3 are the ligatures and a raised two.
ENCODING = "/Encoding <</BaseEncoding /WinAnsiEncoding /Differences [1 /fi /fl /twosuperior]>>"
FONTS = {
    "Plain": f"/Helvetica {ENCODING}",
    "Bold": f"/Helvetica-Bold {ENCODING}",
    "Code": "/Courier",
    "Dingbats": "/ZapfDingbats",
}
SCAN = f"q {WIDTH} 0 0 {HEIGHT} 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID EE> EI Q"


def text(x, y, words, *, size=10, font="Plain", state=""):
    """`y` is the baseline."""
    return f"q BT /{font} {size} Tf {state} {x} {HEIGHT - y} Td <{words.encode('cp1252').hex()}> Tj ET Q"


def lines(x, y, *each, **options):
    return "\n".join(text(x, y + 12 * index, words, **options) for index, words in enumerate(each))


def line(left, top, right, bottom):
    return f"{left} {HEIGHT - top} m {right} {HEIGHT - bottom} l S"


def box(left, top, right, bottom, *, grey=None):
    shape = f"{left} {HEIGHT - bottom} {right - left} {bottom - top} re"
    return f"{shape} S" if grey is None else f"q {grey} g {shape} f Q"


def table(rows, *, top=100, look="grid", has_header=True):
    """Columns are 100 wide and rows 30 high. A newline wraps a cell."""
    drawn, right = [], 50 + 100 * len(rows[0])
    for index, row in enumerate(rows):
        y = top + 30 * index
        if look == "rules":
            drawn.append(line(50, y + 30, right, y + 30))
        if look == "shaded" and index % 2:
            drawn.append(box(50, y, right, y + 30, grey=0.9))
        for column, cell in enumerate(row):
            x, font = 50 + 100 * column, "Bold" if has_header and not index else "Plain"
            if look == "grid":
                drawn.append(box(x, y, x + 100, y + 30))
            if cell == "✓":
                drawn.append(text(x + 5, y + 12, "3", font="Dingbats"))
            elif cell:
                drawn.append(lines(x + 5, y + 12, *cell.split("\n"), font=font))
    return "\n".join(drawn)


def annotation(kind, *areas, more=""):
    corners = [(left, HEIGHT - top, right, HEIGHT - bottom) for left, top, right, bottom in areas]
    lefts, tops, rights, bottoms = zip(*corners, strict=True)
    quads = " ".join(f"{x0} {y0} {x1} {y0} {x0} {y1} {x1} {y1}" for x0, y0, x1, y1 in corners)
    whole = f"{min(lefts)} {min(bottoms)} {max(rights)} {max(tops)}"
    return _parsed(f"<</Type /Annot /Subtype /{kind} /Rect [{whole}] /QuadPoints [{quads}] {more}>>")


def link(address, *areas):
    return annotation("Link", *areas, more=f"/A <</S /URI /URI ({address})>>")


def document(*pages, rotation=0):
    """Each page is a list of instructions and annotations."""
    writer = PdfWriter()
    fonts = "".join(
        f"/{name} <</Type /Font /Subtype /Type1 /BaseFont {font}>>" for name, font in FONTS.items()
    )
    for items in pages:
        page = writer.add_blank_page(WIDTH, HEIGHT)
        page.update(_parsed(f"<</Rotate {rotation} /Resources <</Font <<{fonts}>>>>>>"))
        drawing = "\n".join(item for item in items if isinstance(item, str))
        page.replace_contents(_parsed(f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream"))
        for item in items:
            if isinstance(item, DictionaryObject):
                writer.add_annotation(page, item)
    writer.write(content := io.BytesIO())
    return content.getvalue()


def _parsed(source):
    return read_object(io.BytesIO(f"{source} ".encode()), None)
