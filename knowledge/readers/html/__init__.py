"""HTML as the article that a person sees in a browser."""

from pathlib import Path

from bs4 import BeautifulSoup, ParserRejectedMarkup, Tag
from markdownify import MarkdownConverter

from knowledge.readers.pages import page_row
from support import files
from support.problems import BadFile, Place, Problems
from support.rows import Row

NOT_CONTENT = "script, style, template, noscript, nav, svg, iframe, [hidden], [role=navigation]"
MOST_TAGS = 200_000  # each takes about a kilobyte to hold


def read_html(path: Path, problems: Problems) -> Row:
    page = _parse_html(files.read_text(path), Place(path))
    articles = page.find_all("article")
    content = articles[0] if len(articles) == 1 else page.select_one("main, [role=main]") or page
    heading = content.find("h1") or page.find("h1") or page.find("title")
    title = " ".join(heading.extract().get_text().split()) if heading else ""
    for furniture in page.select("head, title, body > header, body > footer, body > aside"):
        furniture.extract()
    if not content.get_text().strip():
        raise BadFile(Place(path), "The page has no text. If a script draws it, save it from a browser.")
    return page_row(path, title, _as_markdown(content, Place(path)))


def html_to_markdown(html: str, place: Place, problems: Problems, base_url: str = "") -> str:
    return _as_markdown(_parse_html(html, place), place)


def _parse_html(html: str, place: Place) -> BeautifulSoup:
    if html.count("<") > MOST_TAGS:
        raise BadFile(place, f"The HTML has more than {MOST_TAGS:,} tags. Split it.")
    try:
        page = BeautifulSoup(html, "html.parser")
    except ParserRejectedMarkup as error:
        raise BadFile(place, "The HTML is too damaged to read.") from error
    for tag in page.select(NOT_CONTENT):
        tag.extract()
    for image in page.find_all("img"):  # pages show no remote images, and an inline one is megabytes of text
        image.replace_with(str(image.get("alt", "")))
    return page


def _as_markdown(content: Tag, place: Place) -> str:
    converter = MarkdownConverter(
        heading_style="atx", bullets="-", escape_underscores=False, table_infer_header=True
    )
    try:
        return converter.convert_soup(content).strip()
    except RecursionError:
        raise BadFile(place, "The HTML is nested too deeply to read.") from None
