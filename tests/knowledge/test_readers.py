import datetime
import json

import pytest

from support import limits
from tests.knowledge.workbooks import rewritten, workbook
from tests.tickets.attachments.samples import pdf

TITLE, BODY = "Café closed?", 'Yes, until 5; see "Hours".\nIt’s 2 €.'
QUOTED = '"Yes, until 5; see ""Hours"".\nIt’s 2 €."'
CSV = f"title,body\n{TITLE},{QUOTED}\n"
HEADER = ["title", "body"]


def short(value):
    return ascii(value)[:30]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("A.CSV", CSV.replace("\n", "\r\n").encode("cp1252")),
        ("a.csv", f'"Question";"ANSWER"\n{TITLE};{QUOTED}'.encode("utf-8-sig")),
        ("a.csv", f"Content\tArticle Title *\n{QUOTED}\t{TITLE}".encode("utf-16")),
        ("a.csv", f"sep=;\nOur FAQ, March;\n;\n\nFrage;Antwort\n\n{TITLE};{QUOTED}\n;\nFrage;Antwort\n"),
        ("a.csv", f"No., Name, Question, Description, Answer,\n1, Kim, {TITLE}, Short, {QUOTED},"),
        ("a.csv", f'Q,A\n"Café\nclosed?",{QUOTED}'),
        ("a.xlsx", workbook(Notes=[["Read me"]], FAQ=[["FAQ"], [], [None, "Q", "A"], [None, TITLE, BODY]])),
        ("a.jsonl", json.dumps({"Question": TITLE, "Answer": BODY})),
        ("a.jsonl", json.dumps([{"title": TITLE, "content": BODY}], indent=2)),
        ("a.txt", f"{TITLE}\r\n\r\n{BODY}"),
    ],
    ids=short,
)
def test_files_as_people_save_them(read, name, content):
    assert read(name, content) == [{"title": TITLE, "body": BODY}]
    assert read.errors == ""


@pytest.mark.parametrize(
    ("encoding", "title", "body"),
    [
        ("cp1251", "Сброс пароля", "Откройте настройки и нажмите «Сбросить»."),
        ("cp1250", "Obnovení hesla", "Otevřete nastavení a zvolte Změnit."),
        ("cp1253", "Επαναφορά κωδικού", "Ανοίξτε τις ρυθμίσεις."),
        ("cp932", "パスワードの再設定", "①設定を開きます。"),
        ("gbk", "重置密码", "打开设置并选择重置。"),
    ],
)
def test_a_sheet_in_the_code_page_of_another_language(read, encoding, title, body):
    sheet = f"title;body\r\n{title};{body}\r\n".encode(encoding)
    assert read("a.csv", sheet) == [{"title": title, "body": body}]


def test_an_intercom_export_and_other_ways_to_hide_an_article(read):
    rows = read(
        "a.csv",
        "id,title,description,body,state,Visibility,Is Internal\n"
        "6871119,A,Blurb,<h2>Step</h2><ul><li>One</li></ul>,published,Everyone,no\n"
        "6871120,B,Blurb,Wrap it in <p>tags</p>,Draft,public,YES\n",
    )
    assert [(row["body"], row["status"], row["audience"]) for row in rows] == [
        ("## Step\n\n- One", "validated", "public"),
        ("Wrap it in <p>tags</p>", "draft", "staff"),
    ]


def test_examples_come_from_lines_lists_and_numbered_columns(read):
    (row,) = read("a.csv", 'title,Example 1,Example 2\nT,"a\nb","[""c"", ""d""]"')
    assert row["examples"] == ["a", "b", "c", "d"]


def test_cells_read_as_the_spreadsheet_shows_them(read):
    cells = [
        (404, "General", "404"),
        (0.1 + 0.2, "General", "0.3"),
        (7, "000", "007"),
        (0.15, "0%", "15%"),
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (9.9, "0.00\\ [$€-407]", "9.90 €"),
        (datetime.date(2024, 2, 1), "dd/mm/yyyy", "2024-02-01"),
        (True, "General", "true"),
        ("a_x000D_\nb", "General", "a\nb"),
        ("=1+1", "General", "2"),
    ]

    def set_formats(book):
        for number, (_, shown_as, _) in enumerate(cells, start=2):
            book["S"].cell(number, 2).number_format = shown_as

    content = workbook(set_formats, S=[HEADER, *([f"T{n}", cell[0]] for n, cell in enumerate(cells))])
    content = rewritten(content, b"<f>1+1</f><v />", b"<f>1+1</f><v>2</v>")
    assert [row["body"] for row in read("a.xlsx", content)] == [cell[2] for cell in cells]


def test_every_visible_sheet_is_read_and_a_merged_cell_counts_for_each_row(read):
    def edit(book):
        book["Old"].sheet_state = "hidden"
        book["One"].merge_cells("C2:C3")

    one = [[*HEADER, "audience"], ["A", "a", "staff"], ["B", "b"], ["C", "c"]]
    rows = read("a.xlsx", workbook(edit, One=one, Two=[["Q", "A"], ["D", "d"]], Old=[HEADER, ["E", "e"]]))
    assert {row["title"]: row.get("audience") for row in rows} == {
        "A": "staff",
        "B": "staff",
        "C": None,
        "D": None,
    }
    assert "“Old” is hidden" in read.warnings


def test_a_web_page_gives_its_article_alone(read):
    page = """<html><head><title>Help | Acme</title><style>p {}</style></head><body><nav>Home</nav>
        <main><h1>Reset &amp; retry</h1><script>x()</script><p hidden>Secret</p>
        <p>See <a href="https://example.com/a_b">this</a><img src="data:," alt=" icon">.</p></main>
        <footer>©</footer></body></html>"""
    body = "See [this](https://example.com/a_b) icon."
    assert read("a.html", page) == [{"title": "Reset & retry", "body": body}]
    assert read("a.htm", "<title>T</title><p>Text") == [{"title": "T", "body": "Text"}]


def test_a_pdf_or_plain_text_is_named_after_its_file(read):
    assert read("set-up_guide.pdf", pdf("One", "", "Two")) == [
        {"title": "Set up guide", "body": "One\n\nTwo"}
    ]
    assert "may be scans: 2." in read.warnings
    assert read("refunds.txt", "Hello,\n\nAsk us.") == [{"title": "Refunds", "body": "Hello,\n\nAsk us."}]
    assert read("a.txt", "---\naudience: staff\n---\nText")[0]["audience"] == "staff"


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "title,answer,content\nT,a,b", "a.csv, line 1: “answer”, “content” could each be the body"),
        ("a.csv", "Foo;Bar\nT;a", "a.csv, line 1: None of “Foo”, “Bar” is read as the title"),
        ("a.csv", "title,body,audiance\nT,a,staff", "Did you mean “audience”?"),
        ("a.csv", "title,body,private\nT,a,maybe", "line 2: private is “maybe”; use yes or no"),
        ("a.csv", "title,body\nT,Yes, we do", "line 2: This row has more cells than the header"),
        ("a.csv", 'title,body\nA,"a\nb"\nB,"open\nC,c', "line 4, row 3: A quoted cell is not closed"),
        (
            "a.xlsx",
            workbook(S=[HEADER, ["T", "=A2"]]),
            "sheet “S”, row 2: Cell B2 has a formula with no saved",
        ),
        ("a.xlsx", workbook(S=[HEADER, ["T", "#REF!"]]), "Cell B2 shows the error #REF!"),
        ("a.xlsx", workbook(S=[HEADER, ["T", "a"]])[:-99], "a.xlsx: The file is damaged"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0", "a.xlsx: The workbook has a password"),
        ("a.json", "[1]", "Expected a list of objects"),
        ("a.html", "<script>draw()</script>", "a.html: The page has no text"),
        ("a.html", "<div>" * 2000 + "Text", "a.html: The HTML is nested too deeply"),
        ("a.pdf", pdf(""), "a.pdf: The PDF holds no text. It may be a scan."),
        ("a.pdf", "%PDF", "a.pdf: The PDF is damaged"),
    ],
    ids=lambda value: short(value) if isinstance(value, str) else "",
)
def test_a_fault_is_named_and_gives_no_article(read, name, content, expected):
    assert read(name, content) == []
    assert expected in read.errors


def test_a_small_workbook_that_inflates_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "IMPORT_BYTES", 100_000)
    content = rewritten(workbook(S=[HEADER]), b"<sheetData>", b"<sheetData>" + b"<row/>" * 100_000)
    assert len(content) < 10_000
    assert read("a.xlsx", content) == []
    assert "unpacks to over the limit of 100 MB" in read.errors
