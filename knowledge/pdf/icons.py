"""Reads ticks and crosses that are drawn, not typed. Any other small picture stays unread."""

import math
from statistics import median

from PIL.Image import Image, Resampling

from knowledge.pdf.geometry import Box
from knowledge.pdf.sheet import Point, Sheet

SCALE, MOST_ICONS = 4, 500
GRID = 12  # A shape is compared as this many dots by as many.
# The strokes of each sign, in a square of side 1.
STROKES = {
    "✓": [((0.06, 0.56), (0.36, 0.92)), ((0.36, 0.92), (0.94, 0.08))],
    "✗": [((0.08, 0.08), (0.92, 0.92)), ((0.08, 0.92), (0.92, 0.08))],
}
SPINES = {
    sign: [(x + (x2 - x) * i / 8, y + (y2 - y) * i / 8) for (x, y), (x2, y2) in strokes for i in range(9)]
    for sign, strokes in STROKES.items()
}


def read_icons(sheet: Sheet) -> dict[Box, str]:
    if not (icons := _lone_icons(sheet.icons)):
        return {}
    picture, scale = sheet.picture(SCALE)
    signs = {}
    for icon in icons:
        # A closer look leaves out the table's lines, and then a ring, a disc or a checkbox.
        for reach in (0.7, 0.45, 0.3):
            x, y = reach * icon.width, reach * icon.height
            left, top, right, bottom = (scale * e for e in (icon.x - x, icon.y - y, icon.x + x, icon.y + y))
            if sign := _sign(picture.crop((left, top, right + 1, bottom + 1))):
                signs[icon] = sign
                break
    return signs


def _lone_icons(shapes: list[Box]) -> list[Box]:
    """One icon may be several shapes. Shapes side by side are lettering, whose x is no cross."""
    icons: list[Box] = []
    for shape in sorted(shapes, key=lambda shape: -shape.width)[:MOST_ICONS]:
        if not any(larger.holds(shape.x, shape.y) for larger in icons):
            icons.append(shape)
    return [
        icon
        for icon in icons
        if sum(icon.shared_height(o) > 0 and icon.shared_width(o) > -icon.width / 2 for o in icons) == 1
    ]


def _sign(patch: Image) -> str:
    ink = _ink(patch)
    for sign, spine in SPINES.items():
        is_drawn_whole = all(_is_near(point, ink, 0.13) for point in spine)
        if is_drawn_whole and sum(_is_near(dot, spine, 0.2) for dot in ink) > 0.95 * len(ink):
            return sign
    return ""


def _ink(patch: Image) -> list[Point]:
    """The dots that differ from the background, stretched to fill the square."""
    shades = patch.tobytes()
    background = median(shades)
    contrast = max(max(shades) - background, background - min(shades))
    mask = patch.point(lambda shade: 255 * (abs(shade - background) > max(20, contrast / 2)))
    if not (box := mask.getbbox()):
        return []
    dots = mask.resize((GRID, GRID), Resampling.BOX, box).tobytes()
    return [((i % GRID + 0.5) / GRID, (i // GRID + 0.5) / GRID) for i, dot in enumerate(dots) if dot > 80]


def _is_near(point: Point, others: list[Point], distance: float) -> bool:
    return any(math.dist(point, other) < distance for other in others)
