"""What the stylesheet and templates promise: readable colours, and nothing inline."""

import re

import pytest
from django.conf import settings

STYLES = (settings.BASE_DIR / "static/tokens.css").read_text()
TOKENS = {name: pair for name, *pair in re.findall(r"--([\w-]+): light-dark\(#(\w+), #(\w+)\)", STYLES)}
TONES = ["accent", "ai", "info", "warning", "danger"]
BACKGROUNDS = ["canvas", "surface", "sunken", "accent-soft", "warning-soft"]


def luminance(colour):
    channels = [byte / 255 for byte in bytes.fromhex(colour)]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("scheme", [0, 1], ids=["light", "dark"])
def test_contrast_meets_wcag_aa(scheme):
    needed = {(ink, paper): 4.5 for ink in ["text", "muted", *TONES] for paper in BACKGROUNDS}
    needed |= {(tone, f"{tone}-soft"): 4.5 for tone in TONES}
    needed |= {("on-accent", "accent"): 4.5, ("on-accent", "warning"): 4.5, ("edge", "surface"): 3}
    for pair, least in needed.items():
        darker, lighter = sorted(luminance(TOKENS[name][scheme]) for name in pair)
        assert (lighter + 0.05) / (darker + 0.05) >= least, pair


def test_no_template_has_an_inline_script_or_style():
    inline = re.compile(r"<style|<script(?![^>]* src=)|\s(style|on[a-z]+|hx-on[\w:-]*)=\"")
    found = (settings.BASE_DIR / "templates").rglob("*.html")
    templates = [path for path in found if path.parent.name != "mail"]
    assert templates
    assert [path for path in templates if inline.search(path.read_text())] == []
