"""Finds whatever a page or a mail program might turn into a link."""

import re
from collections.abc import Iterable

from support import markdown

_URL = re.compile(r"(?i)(?:(?<![a-z])[a-z]{2,12}://|\bwww\.)[^\s<>\"`\[\]，。]+")
# Japanese and Chinese put no space around a domain, so their letters are no part of its word.
_LETTER = r"[^\W\u3040-\u9fff]"
# Any domain counts if it has a path. Otherwise its ending must not suit a name such as Sync.app or ASP.NET.
_BARE_DOMAIN = re.compile(
    rf"(?i)(?<!{_LETTER}|[./-])(?:[a-z0-9-]{{1,63}}\.){{1,6}}"
    r"(?:[a-z]{2,24}/[^\s<>\"`\[\]，。]*"
    r"|(?:com|(?-i:net)|org|io|co|ai|info|biz|xyz|top|site|online|support|me|ly|us|ru|cn|uk|de|fr|eu)"
    rf"(?!\.?{_LETTER}|-))"
)


def foreign_links(message: str, sources: Iterable[str]) -> list[str]:
    """Returns the message's links that appear in none of the sources."""
    if not (found := _links(message)):
        return []
    known = {link for source in sources for link in _links(source)}
    # A site that an article links into may be named, too.
    known |= {re.split("[/?#]", link)[0] for link in known}
    return sorted(found - known)


def split_links(text: str) -> tuple[str, list[str]]:
    """Returns the text without its web addresses, and the addresses. Email addresses stay in the text."""
    links = []

    def cut(found: re.Match[str]) -> str:
        if found.string[found.start() - 1 : found.start()] == "@":
            return found[0]
        links.append(found[0])
        return " ; "

    return _BARE_DOMAIN.sub(cut, _URL.sub(cut, text)), links


def _links(text: str) -> set[str]:
    # Parsed targets count too, because Markdown can spell a link in ways that no pattern would see.
    found = [*markdown.link_targets(text), *_URL.findall(text), *_BARE_DOMAIN.findall(_URL.sub(" ", text))]
    return {re.sub(r"(?i)^(https?://)?(www\.)?", "", link).rstrip(".,;:!?)'*_/”’") or link for link in found}
