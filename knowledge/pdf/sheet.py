"""A page turned so that its text is upright, and the shapes, links and strokes that are on it."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from urllib.parse import quote

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL.Image import Image

from knowledge.pdf.geometry import Box

THIN = 3  # A filled shape no thicker than this is a line.
MOST_SEGMENTS = 20_000  # The rest of a page that has more is a map or a drawing.
MOST_PIXELS = 9_000_000

Point = tuple[float, float]


class Sheet:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self.page = page
        self.text = page.get_textpage()
        self.rotation = self._text_rotation()
        if self.rotation != page.get_rotation():
            page.set_rotation(self.rotation)
            self.text = page.get_textpage()
        self._edges = page.get_bbox()
        self.box = Box(0, 0, *page.get_size())
        self.rules: list[Box] = []  # horizontal and vertical lines
        self.slashes: list[Box] = []  # slanted lines, and StrikeOut annotations
        self.shades: list[Box] = []
        self.dots: list[Box] = []  # Browsers draw the bullets of a list.
        self.icons: list[Box] = []
        self.images: list[tuple[Box, object]] = []
        self.links: list[tuple[Box, str]] = []
        # PDFium's text leaves out a space that is drawn by itself, as browsers draw them.
        self.runs_after_space: set[bytes] = set()
        self._is_after_space = False
        self._segments = 0
        self._read_objects(page.raw, pdfium.PdfMatrix(), is_form=False)
        self._read_annotations()

    def place(self, x: float, y: float) -> Point:
        left, bottom, right, top = self._edges
        if self.rotation == 0:
            return x - left, top - y
        if self.rotation == 90:
            return y - bottom, x - left
        return (right - x, y - bottom) if self.rotation == 180 else (top - y, right - x)

    def place_box(self, left: float, bottom: float, right: float, top: float) -> Box:
        return _box_around(self.place(left, top), self.place(right, bottom))

    def picture(self, scale: float) -> tuple[Image, float]:
        """The page in grey, and its scale, which is less than was asked for if the page is very large."""
        scale = min(scale, math.sqrt(MOST_PIXELS / (self.box.width * self.box.height)))
        drawn = self.page.render(scale, grayscale=True, draw_annots=False, may_draw_forms=False)
        return drawn.to_pil(), scale

    def _text_rotation(self) -> int:
        count, matrix = self.text.count_chars(), raw.FS_MATRIX()
        turns = Counter(
            round(math.degrees(math.atan2(matrix.b, matrix.a)) / 90) % 4
            for index in range(0, count, count // 60 + 1)
            if not raw.FPDFText_IsGenerated(self.text, index)
            and raw.FPDFText_GetMatrix(self.text, index, matrix)
        )
        # Headings set sideways may have more letters than the rest of a table.
        turns[self.page.get_rotation() // 90] *= 4
        return 90 * max(turns, key=turns.__getitem__, default=0)

    def _read_objects(self, parent: object, outer: pdfium.PdfMatrix, *, is_form: bool) -> None:
        count = raw.FPDFFormObj_CountObjects if is_form else raw.FPDFPage_CountObjects
        get = raw.FPDFFormObj_GetObject if is_form else raw.FPDFPage_GetObject
        left, right, other = ctypes.c_float(), ctypes.c_float(), ctypes.c_float()
        for index in range(count(parent)):
            kind = raw.FPDFPageObj_GetType(item := get(parent, index))
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                if self._is_after_space:
                    self.runs_after_space.add(bytes(item))
                raw.FPDFPageObj_GetBounds(item, left, other, right, other)
                self._is_after_space = right.value - left.value < 0.01
                continue
            raw.FPDFPageObj_GetMatrix(item, own := raw.FS_MATRIX())
            matrix = pdfium.PdfMatrix.from_raw(own).multiply(outer)
            if kind == raw.FPDF_PAGEOBJ_FORM:
                self._read_objects(item, matrix, is_form=True)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.images.append((box := self.place_box(*matrix.on_rect(0, 0, 1, 1)), item))
                self._add_filled(box, is_rectangle=False, is_round=False)
            elif kind == raw.FPDF_PAGEOBJ_PATH and self._segments < MOST_SEGMENTS:
                self._read_path(item, matrix)

    def _read_path(self, path: object, matrix: pdfium.PdfMatrix) -> None:
        raw.FPDFPath_GetDrawMode(path, is_filled := ctypes.c_int(), is_stroked := ctypes.c_int())
        for points, sides in self._outlines(path, matrix):
            box = _box_around(*points)
            is_rectangle = sum(min(side.width, side.height) < 0.5 for side in sides) >= 3
            if is_stroked:
                self.rules += [side for side in sides if min(side.width, side.height) < 1]
                if len(points) == 2 and 1 <= box.height < box.width:
                    self.slashes.append(box)
            is_shape = len(points) > 2 or 0.5 * box.width < box.height < 2 * box.width
            if is_filled or (is_stroked and is_shape and max(box.width, box.height) < 30):
                self._add_filled(box, is_rectangle=is_rectangle, is_round=not sides)

    def _outlines(self, path: object, matrix: pdfium.PdfMatrix) -> Iterator[tuple[list[Point], list[Box]]]:
        """The points and the straight sides of each figure in a path."""
        count, x, y = raw.FPDFPath_CountSegments(path), ctypes.c_float(), ctypes.c_float()
        self._segments += count
        figures: list[list[tuple[Point, int]]] = [[]]
        for index in range(min(count, MOST_SEGMENTS)):
            raw.FPDFPathSegment_GetPoint(segment := raw.FPDFPath_GetPathSegment(path, index), x, y)
            if (kind := raw.FPDFPathSegment_GetType(segment)) == raw.FPDF_SEGMENT_MOVETO:
                figures.append([])
            figures[-1].append((self.place(*matrix.on_point(x.value, y.value)), kind))
        for figure in figures:
            if len(figure) > 1:
                sides = [
                    _box_around(start, end)
                    for (start, _), (end, kind) in pairwise(figure)
                    if kind == raw.FPDF_SEGMENT_LINETO and math.dist(start, end) > 0.1
                ]
                yield [point for point, _ in figure], sides

    def _add_filled(self, box: Box, *, is_rectangle: bool, is_round: bool) -> None:
        short, long = sorted((box.width, box.height))
        if short > 2 and long < min(6.5, short * 1.2) and (is_round or is_rectangle):
            self.dots.append(box)
        elif short <= THIN:
            self.rules.append(box)
        elif is_rectangle:
            self.shades.append(box)
        elif long < 30:
            self.icons.append(box)

    def _read_annotations(self) -> None:
        """Comments are left out: only links and strokes are read."""
        for index in range(raw.FPDFPage_GetAnnotCount(self.page)):
            annotation = raw.FPDFPage_GetAnnot(self.page, index)
            kind = raw.FPDFAnnot_GetSubtype(annotation)
            if kind == raw.FPDF_ANNOT_STRIKEOUT:
                self.slashes += self._areas(annotation)
            elif kind == raw.FPDF_ANNOT_LINK and (address := self._address(annotation)):
                self.links += [(area, address) for area in self._areas(annotation)]
            raw.FPDFPage_CloseAnnot(annotation)

    def _areas(self, annotation: object) -> list[Box]:
        """An annotation that wraps has an area on each line, while its rectangle covers other words too."""
        areas = []
        for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
            raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad := raw.FS_QUADPOINTSF())
            xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
            areas.append(self.place_box(min(xs), min(ys), max(xs), max(ys)))
        raw.FPDFAnnot_GetRect(annotation, whole := raw.FS_RECTF())
        return areas or [self.place_box(whole.left, whole.bottom, whole.right, whole.top)]

    def _address(self, annotation: object) -> str:
        action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
        address = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(self.page.pdf, action, None, 0) + 1)
        raw.FPDFAction_GetURIPath(self.page.pdf, action, address, len(address))
        # Brackets, spaces and pipes would end a Markdown link or its cell.
        quoted = quote(address.value.strip(), safe="%/:?#@!$&'*+,;=~")
        quoted = re.sub(r"^(?=www\.)", "https://", quoted)
        return quoted if re.match(r"https?://|mailto:|tel:", quoted, re.IGNORECASE) else ""


def _box_around(*points: Point) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))
