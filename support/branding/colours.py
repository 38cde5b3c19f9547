"""Turns any colour into the accent tokens of static/tokens.css, with WCAG AA contrast in light and dark."""

import colorsys

AA = 4.5
BLACK, WHITE = "#000000", "#ffffff"
# Of the backgrounds in tokens.css, `--sunken` is the nearest to the text in both schemes.
LIGHT_SURFACE, LIGHT_SUNKEN = WHITE, "#eef0f2"
DARK_SURFACE, DARK_SUNKEN = "#17191d", "#22252b"


def tokens(colour: str) -> dict[str, str]:
    """`--brand` is the colour itself, for fills. `--accent` is the nearest shade that is legible as text."""
    light_soft, dark_soft = _mix(colour, LIGHT_SURFACE, 0.09), _mix(colour, DARK_SURFACE, 0.12)
    light = _legible(colour, on=[LIGHT_SUNKEN, light_soft], towards=0)
    dark = _legible(colour, on=[DARK_SUNKEN, dark_soft], towards=1)
    return {
        "--brand": colour,
        "--on-brand": text_on(colour),
        "--accent": f"light-dark({light}, {dark})",
        "--on-accent": f"light-dark({text_on(light)}, {text_on(dark)})",
        "--accent-soft": f"light-dark({light_soft}, {dark_soft})",
    }


def text_on(background: str) -> str:
    """White or black. One of the two always reaches AA."""
    return WHITE if contrast(WHITE, background) >= AA else BLACK


def contrast(one: str, other: str) -> float:
    darker, lighter = sorted([_luminance(one), _luminance(other)])
    return (lighter + 0.05) / (darker + 0.05)


def _legible(colour: str, *, on: list[str], towards: int) -> str:
    """Keeps the hue, and moves the lightness no further than it must."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*_channels(colour))
    shades = (
        _hex(*colorsys.hls_to_rgb(hue, lightness + (towards - lightness) * step / 100, saturation))
        for step in range(101)
    )
    return next(shade for shade in shades if all(contrast(shade, background) >= AA for background in on))


def _mix(colour: str, base: str, share: float) -> str:
    pairs = zip(_channels(colour), _channels(base), strict=True)
    return _hex(*(ours * share + theirs * (1 - share) for ours, theirs in pairs))


def _luminance(colour: str) -> float:
    red, green, blue = (
        value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in _channels(colour)
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _channels(colour: str) -> list[float]:
    return [byte / 255 for byte in bytes.fromhex(colour.removeprefix("#"))]


def _hex(*channels: float) -> str:
    return "#" + bytes(round(value * 255) for value in channels).hex()
