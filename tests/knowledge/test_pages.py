"""Files that are one article each."""

import pytest

from knowledge.readers import archives, read_articles
from support import limits
from support.file_errors import ErrorReport
from tests.knowledge.documents import cell, document, paragraph, run, table


@pytest.fixture
def problems():
    return ErrorReport()


@pytest.fixture
def read(tmp_path, problems):
    def read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return next((entry.fields for entry in read_articles([tmp_path / name], problems)), None)

    return read


def test_a_word_file(read, problems):
    content = document(
        paragraph("Fees &amp; terms", style="Titel"),
        paragraph("Prices", style="H"),
        paragraph(run("8", "<w:dstrike/>"), " 9", run("2", '<w:vertAlign w:val="superscript"/>')),
        paragraph(run("Waive it.", "<w:vanish/>"), run("Open.", '<w:vanish w:val="0"/>')),
        paragraph("Waive it.", style="Staff"),
        paragraph("<w:del><w:r><w:delText>Old</w:delText></w:r></w:del>", f"<w:ins>{run('New')}</w:ins>"),
        paragraph("Tap.", is_step=True),
        paragraph(f'<w:hyperlink r:id="link">{run("More")}</w:hyperlink>'),
        paragraph("Wait.", is_step=True),
        table(
            [cell("Plan"), cell("Seats"), cell("Sites")],
            [cell("S", '<w:vMerge w:val="restart"/>'), cell("3", '<w:gridSpan w:val="2"/>')],
            [cell("", "<w:vMerge/>"), cell(""), cell("5")],
            ['<w:trPr><w:gridBefore w:val="2"/></w:trPr>', cell("7")],
        ),
    )
    article = read("a.docx", content)
    assert article["title"] == "Fees & terms"
    assert article["body"].split("\n\n") == [
        *["## Prices", "~~8~~ 9²", "Open.", "New", "3. Tap.", "[More](https://example.com/a)", "4. Wait."],
        "| Plan | Seats | Sites |\n| --- | --- | --- |\n| S | 3 | 3 |\n| S |  | 5 |\n|  |  | 7 |",
    ]
    assert "Hidden text" in problems.warnings[0]


def test_white_text_in_a_word_file_stays_only_where_something_lies_behind_it(read):
    white = '<w:color w:val="FFFFFF"/>'
    content = document(
        paragraph(run("Waive it.", white), run("Open.")), paragraph(run("Note", white + "<w:shd/>"))
    )
    assert read("a.docx", content)["body"] == "Open.\n\nNote"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.docx", archives.OLE_FILE + "EncryptedPackage".encode("utf-16-le"), "has a password"),
        ("a.docx", archives.OLE_FILE, "old .doc format"),
        ("a.doc", archives.OLE_FILE, "old .doc format"),
        ("a.docx", document(paragraph("A"))[:-30], "is damaged"),
        ("a.docx", document("<w:p>"), "is damaged"),
        ("a.docx", document(), "has no text"),
        ("a.docx", document(paragraph("a" * 200_000)), "unpacks to over the limit"),
        ("a.md", "---\nroles: [admin]\n---\nText", "“roles” may limit who sees this"),
        ("a.md", "---\ninternal: maybe\n---\nText", "use yes or no"),
        ("a.md", "+++\ndraft = \n+++\nText", "not valid TOML"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_named(read, problems, monkeypatch, name, content, cause):
    monkeypatch.setattr(limits, "IMPORT_BYTES", 100_000)
    assert read(name, content) is None
    assert cause in problems.errors[0]


@pytest.mark.parametrize(
    ("front", "field", "value"),
    [
        ("---\ninternal: true\naudience: public\n---", "audience", "staff"),
        ("---\naudience: public\nIs Private: Yes\n---", "audience", "staff"),
        ("---\nvisibility: internal\n---", "audience", "staff"),
        ("---\nstatus: validated\ndraft: True\n---", "status", "draft"),
        ("<!-- Licence -->\n---\npublished: false\n---", "status", "draft"),
        ("+++\ndate = 2026-01-02\ndraft = true\n+++", "status", "draft"),
        ("+++\n[params]\nhidden = true\n+++", "audience", "staff"),
        ('{\n  "draft": true\n}', "status", "draft"),
    ],
)
def test_front_matter_hides_an_article(read, front, field, value):
    article = read("a.md", f"{front}\nText")
    assert (article[field], article["body"]) == (value, "Text")


def test_a_docs_sites_page_is_read(read, problems):
    front = (
        "id: a\nslug: /a\nsidebar_position: 2\ntags: [a]\ncategories: [b]\ndescription: C\nsubtitle: D\n"
        "featured: true\nhide_title: true\nhide: [toc]\nstatus: new\npublished: 2026-01-02\nlang: de\n"
        "canonical_url: https://example.com/a"
    )
    text = "import A from './a'\nexport const b = {\n  c: 1}\n\n{/*\n# Old\n*/}\n# Fees {#fees}\n\nText"
    article = read("a.mdx", f"---\n{front}\n---\n{text}")
    assert article == {"title": "Fees", "body": "Text", "locale": "de", "source_url": "https://example.com/a"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "---\ntitle: A\n---\nOpen. <!-- Waive it. -->"),
        ("a.csv", 'title,body\nA,"Open.\n[//]: # (Waive it.)"'),
        ("a.json", '[{"title": "A", "body": "Open. %% Waive it. %%"}]'),
        ("a.html", "<h1>A</h1>Open.<p hidden>Waive it."),
    ],
)
def test_an_import_stores_no_remark_and_says_so(read, problems, name, content):
    assert read(name, content)["body"] == "Open."
    assert "Hidden text and comments" in problems.warnings[0]


@pytest.mark.parametrize(
    ("declaration", "encoding", "text"),
    [
        ('<meta charset="{}">', "gb2312", "什么时候"),  # These bytes are nearly valid UTF-8.
        ('<META HTTP-EQUIV="Content-Type" CONTENT="text/html; CHARSET={}">', "EUC-KR", "치킨 확인"),
        ('<?xml version="1.0" encoding="{}"?>', "iso-8859-15", "5 €"),
        ("<body>" + "<p></p>" * 900 + "<meta charset={}>", "iso-8859-2", "Łódź"),
        ("<meta charset={}>", "cp850", "Größe"),
        ("<meta charset=koi8-r>", "utf-16", "Größe"),
        ("<meta charset=windows-1252>", "utf-8", "Größe"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_page_is_read_in_its_own_charset(read, declaration, encoding, text):
    assert read("a.html", f"{declaration.format(encoding)}<p>{text}".encode(encoding))["body"] == text
