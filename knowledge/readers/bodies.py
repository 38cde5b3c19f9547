"""Turns a body into the Markdown that a reader sees, and tells HTML from text that only mentions a tag."""

import html
import re

from knowledge.markup import Seen, read_markdown
from knowledge.markup.html import read_fragment
from support.file_errors import ErrorReport, Place, refused_at

LEFT_OUT = "Hidden text and comments, which a reader does not see, are left out."
BLOCKS = (
    "p div h[1-6] ul ol li dl table tr td th section article aside main figure blockquote pre details "
    "html body head style script center"
).replace(" ", "|")
INLINE = "a b i u s em strong span code del strike font mark small sub sup kbd".replace(" ", "|")
TAG = re.compile(r"<[^<>]*>")
ENTITY = re.compile(r"&(#\d+|#x[\da-f]+|[a-z]+);", re.I)
OPENS_WITH_TAG = re.compile(r"\s*<([!?]|[a-z][a-z\d-]*[\s/>])", re.I)
# A block that starts where a sentence could, and not in the middle of one.
BLOCK = re.compile(rf"(?<![\w,] )<({BLOCKS})(\s[^<>]*)?>(?! (and|or|is|tags?|elements?)\b)", re.I)
END_OF_BLOCK = re.compile(rf"</({BLOCKS})>|(?<! )<(p|li)>", re.I)
IN_TEXT = re.compile(
    rf"<({INLINE})>[^<>\s][^<>]*</\1>|<(a|img|span|font|iframe|video|p|div)\s[^<>=]*=[^<>]*>"
    r"|(?<! )<[bh]r ?/?>|<[bh]r ?/?>(?! [a-z])",
    re.I,
)
ABOUT_MARKUP = re.compile(r"\b(tags?|elements?|html|markup|snippet)\b", re.I)
CODE = re.compile(r"(```|~~~).*?(\1|\Z)|`[^`\n]+`|(?<=\n\n)(    |\t)[^\n]*", re.S)
MARKDOWN = re.compile(r"^(#{1,6} |[-*] |\d\. |\||```)|\]\(|\*\*\w", re.M)


def html_to_markdown(source: str, place: Place, report: ErrorReport, base_url: str = "") -> str:
    with refused_at(place):
        return text_of(read_fragment(source, base_url), place, report)


def seen_in_markdown(source: str, place: Place, report: ErrorReport) -> str:
    with refused_at(place):
        return text_of(read_markdown(source), place, report)


def text_of(seen: Seen, place: Place, report: ErrorReport) -> str:
    if seen.left_out:
        report.warn(place, LEFT_OUT)
    return seen.text


def as_html(body: str, *, is_expected: bool = False) -> str | None:
    """The HTML that the body is, if it is any. `is_expected` is for a desk that writes nothing else."""
    if "<" not in body and "&" in body and _is_html(unescaped := html.unescape(body)):
        return unescaped
    return body if ("<" in body or is_expected) and _is_html(body, is_expected) else None


def _is_html(body: str, is_expected: bool = False) -> bool:
    if OPENS_WITH_TAG.match(body) and body.rstrip().endswith(">") and _has_blocks(body):
        return True
    prose = CODE.sub("", body)
    if MARKDOWN.search(prose):
        return False
    if _has_blocks(prose):
        return True
    if is_expected:
        return bool(IN_TEXT.search(prose) or ENTITY.search(prose) or OPENS_WITH_TAG.match(prose))
    if not IN_TEXT.search(prose):
        return False
    return bool(OPENS_WITH_TAG.match(prose)) or not ABOUT_MARKUP.search(TAG.sub("", prose))


def _has_blocks(text: str) -> bool:
    return bool(BLOCK.search(text) and END_OF_BLOCK.search(text))
