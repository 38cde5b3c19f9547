"""A Word file as one article. mammoth turns it into HTML, which is then read as any other."""

import io
import re
from html import unescape
from pathlib import Path
from zipfile import ZipFile

from knowledge.readers import archives, bodies, pages, word_xml
from support import files
from support.file_errors import BadFile, ErrorReport, Place
from support.rows import Row

MOST_TAGS = 1_000_000
STYLE_MAP = r"""
p[style-name='Title'] => h1.title:fresh
p[style-name='Code'] => pre:separator('\n')
p[style-name='Source Code'] => pre:separator('\n')
p[style-name='HTML Preformatted'] => pre:separator('\n')
"""
TITLE = re.compile(r'<h1 class="title">(.*?)</h1>')
FIRST_HEADING = re.compile(r"\A<h[1-3]>(.*?)</h[1-3]>")
NUMBERED = re.compile(rf'<li><a id="{word_xml.NUMBER}(\d+)"></a>')
OLD_FORMAT = "This is Word's old .doc format. Open it in Word and save it as .docx."
DAMAGED = "The file is damaged, or is not a Word document. Open it in Word and save it as .docx."


def read_word(path: Path, report: ErrorReport) -> Row:
    place = Place(path)
    html, had_hidden_text = _as_html(files.read_bytes(path), place)
    if had_hidden_text:
        report.warn(place, bodies.LEFT_OUT)
    title = ""
    if heading := TITLE.search(html) or FIRST_HEADING.search(html):
        title = " ".join(unescape(re.sub(r"<[^<>]*>", "", heading[1].replace("<br />", " "))).split())
        html = html.replace(heading[0], "", 1) if title else html
    # In Word, unlike in HTML, a cell may reach from the header down into the body.
    html = NUMBERED.sub(r'<li value="\1">', re.sub(r"</?t(head|body)>", "", html))
    if not (body := bodies.html_to_markdown(html, place, report)):
        raise BadFile(place, "The document has no text.")
    return pages.page_row(path, title, body)


def _as_html(content: bytes, place: Place) -> tuple[str, bool]:
    import mammoth  # Few desks need it.

    if content.startswith(archives.OLE_FILE):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise BadFile(place, "The document has a password. Save a copy without one.")
        raise BadFile(place, OLD_FORMAT)
    try:
        archive = archives.open_zip(content, place)
        parts = {name: archive.read(name) for name in archive.namelist()}
        _check_size([part for name, part in parts.items() if name.endswith((".xml", ".rels"))], place)
        had_hidden_text = word_xml.prepare(parts)
        with ZipFile(prepared := io.BytesIO(), "w") as copy:
            for name, part in parts.items():
                copy.writestr(name, part)
        # A style map inside the file could bring its comments back.
        result = mammoth.convert_to_html(prepared, style_map=STYLE_MAP, include_embedded_style_map=False)
    except BadFile:
        raise
    except Exception as error:  # mammoth raises whatever its parsers do.
        raise BadFile(place, DAMAGED) from error
    return result.value, had_hidden_text


def _check_size(parts: list[bytes], place: Place) -> None:
    if sum(part.count(b"<") for part in parts) > MOST_TAGS:
        raise BadFile(place, f"The document's XML has more than {MOST_TAGS:,} tags. Split it.")
    if any(b"<!DOCTYPE" in part for part in parts):  # Word writes none. Its entities can grow hugely.
        raise BadFile(place, DAMAGED)
