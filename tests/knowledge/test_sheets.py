import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from tests.knowledge.workbooks import workbook


def test_ids_addresses_and_languages_are_read(read):
    (row,) = read("a.csv", "ID,Title,Answer,Link,Language,Source\n7,T,Text,https://a.test/t,Deutsch,Kim")
    assert (row["source_id"], row["source_url"], row["locale"]) == ("7", "https://a.test/t", "de")
    assert row.get("source") != "Kim"


TITLE, BODY = "Rückgabe", "Größere Geräte holen wir für 5 € ab."


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", f"Title\tBody\r\n{TITLE}\t{BODY}\r\n".encode("utf-16")),
        ("a.txt", f"{TITLE}\n\n{BODY}"),
        ("a.csv", f"Title,Body\r{TITLE},{BODY}\r".encode("mac-roman")),
        ("a.csv", f"Title,Body\r\n{TITLE},{BODY}\r\n".encode("utf-16-le")),
        ("a.json", f'[null, {{"title": "{TITLE}", "body": "{BODY}"}}]'),
    ],
)
def test_other_ways_to_save_a_sheet(read, name, content):
    assert read(name, content) == [{"title": TITLE, "body": BODY}]


def test_an_id_that_a_spreadsheet_rounded_is_refused(read):
    assert read("a.csv", "id,title,body\n3.6E+11,T,Text") == []
    assert "has rounded this id to 3.6E+11" in read.errors


@pytest.mark.parametrize(
    "footer", ["Total,2", "Total: 2 articles,", "Note: ask Kim first", "Exported on 1 May,"]
)
def test_a_total_or_a_note_under_the_table_is_no_article(read, footer):
    rows = read("a.csv", f"title,body\nSeats,5\nTotal cost of a plan,$40\n\n{footer}")
    assert ([row["title"] for row in rows], read.errors) == (["Seats", "Total cost of a plan"], "")
    assert "looks like a total or a note" in read.warnings


def test_hidden_rows_and_columns_are_not_shown_but_can_still_hide(read):
    def edit(book):
        book["S"].row_dimensions[3].hidden = True
        book["S"].column_dimensions.group("C", "D", hidden=True)

    rows = [["title", "answer", "body", "internal"], ["A", "a", "Secret", "yes"], ["B", "b"]]
    assert read("a.xlsx", workbook(edit, S=rows)) == [{"title": "A", "body": "a", "audience": "staff"}]
    assert "hidden or filtered out are skipped: 1 in “S”" in read.warnings
    assert "Hidden columns are not read: “body”" in read.warnings


def test_links_and_struck_text_in_cells_are_kept(read):
    def edit(book):
        sheet = book["S"]
        sheet["B2"].hyperlink = "https://a.test/form?a=1&b=2"
        sheet["C2"].hyperlink = "https://a.test/a"
        sheet["B3"] = CellRichText(TextBlock(InlineFont(strike=True), "$20 "), "$15")
        sheet["A4"].font = sheet["B4"].font = Font(strike=True)

    rows = [["title", "body", "link"], ["A", "The form", "Open"], ["B", ""], ["C", "Old"]]
    linked, corrected, struck = read("a.xlsx", workbook(edit, S=rows))
    assert linked["body"] == "[The form](https://a.test/form?a=1&b=2)"
    assert linked["source_url"] == "https://a.test/a"
    assert corrected["body"] == "~~$20~~ $15"
    assert (struck["title"], struck["body"], struck["status"]) == ("C", "~~Old~~", "outdated")


def test_a_column_that_hides_is_not_lost_past_the_limit(read):
    assert read("a.csv", f"title,body{',' * 200}internal\nT,Text{',' * 200}yes") == []
    assert "“internal” stands past the limit of 200 columns" in read.errors
