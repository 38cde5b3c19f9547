"""What is read from logs and PDFs."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import pdf as pdfs
from tests.tickets.attachments.samples import file, pdf, send
from tickets.attachments.excerpts import CUT, error_lines, excerpt
from tickets.attachments.reading import extract_of

LOG = "12:00 Größe geprüft, café “menu” synced\n12:01 ERROR E-204"


def test_a_log_reads_the_same_however_it_was_saved(ticket):
    for content in [
        *(LOG.encode(encoding) for encoding in ["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        LOG.replace("\n", "\r\n"),
        LOG.replace("ERROR", "\x1b[1;31mERROR\x1b[0m"),
        "\n" * 5000 + LOG + "\0" * 5000,
    ]:
        assert extract_of(send(ticket, file(content=content)).attachments.get()).text == LOG
    stray = send(ticket, file(content=b"caf\x81\xff\nERROR E-204")).attachments.get()
    assert extract_of(stray).text.endswith("\nERROR E-204")


@pytest.mark.parametrize("stray", [b"\xff", b"\xe9", b"\xe2\x82"])
@pytest.mark.parametrize("log", [LOG, "12:00 Ошибка", "12:00 INFO José signed in", "12:00 同期できません"])
def test_a_stray_byte_spoils_only_itself(ticket, log, stray):
    attachment = send(ticket, file(content=b"11:59 read " + stray + b"\n" + log.encode())).attachments.get()
    assert extract_of(attachment).text == f"11:59 read \ufffd\n{log}"


def test_a_few_russian_words_in_an_english_log_are_read(ticket):
    log = "12:00 INFO copied a file\n" * 1000 + "12:01 ERROR Не удается найти указанный файл"
    assert extract_of(send(ticket, file(content=log.encode("cp1251"))).attachments.get()).text == log


def test_an_excerpt_keeps_the_start_each_error_once_and_the_end():
    lines = [f"10:{number} INFO copied file {number} with 0 errors" for number in range(9000)]
    lines[1000:8000:10] = [f"10:{number} ERROR timeout after {number} ms" for number in range(700)]
    lines[4005] = "ValueError: bad chunk"
    lines[5005:5009] = ["failed with E-204", "failed with E-205", "error 403", "error 507"]
    cut = excerpt("\n".join(lines), characters=3000, start_share=0.25)
    kept = cut.replace(CUT, "\n").split("\n")
    assert (kept[0], kept[-1]) == (lines[0], lines[-1])
    assert set(kept) <= set(lines)
    assert error_lines(cut) == [lines[1000], lines[4005], *lines[5005:5009]]


def test_a_flood_of_errors_keeps_its_first_and_its_last():
    flood = "ERROR the upload timed out and will be tried again after a short wait\n" * 40_000
    assert error_lines(f"error first\n{flood}error last")[::2] == ["error first", "error last"]


def test_a_fatal_line_outlasts_lesser_errors():
    lesser = [f"error in {letter}{other}" for letter in "abcxyz" for other in "klmnopq"]
    assert "FATAL disk gone" in error_lines("\n".join([*lesser[:20], "FATAL disk gone", *lesser[20:]]))


@settings(max_examples=40, deadline=None)
@given(
    st.lists(
        st.sampled_from(["\n", "x" * 900, " error a ", " FATAL b\n", " c failed", "word " * 9]), max_size=90
    ),
    st.integers(1000, 3000),
)
def test_an_excerpt_fits_and_invents_nothing(parts, characters):
    text = "".join(parts)
    cut = excerpt(text, characters=characters, start_share=0.25)
    assert len(cut) <= characters
    assert all(piece in text for piece in cut.split(CUT))


def test_a_pdf_is_read_up_to_a_page_limit_even_if_it_forbids_editing():
    read = pdfs.read_pdf(pdf("One", "Two", "Three", password=""), most_pages=2)
    assert (read.pages, read.page_count, read.is_whole) == (["One", "Two"], 3, False)


@pytest.mark.parametrize(
    ("content", "seconds", "reason"),
    [
        (lambda: pdf("Hi", password="secret"), 60, pdfs.ENCRYPTED),
        (lambda: pdf("", ""), 60, pdfs.NO_TEXT),
        (lambda: pdf("Hi", repeat=100_000), 0.3, pdfs.TOO_SLOW),
    ],
)
def test_an_unreadable_pdf_says_why(content, seconds, reason):
    with pytest.raises(pdfs.UnreadablePdf, match=reason):
        pdfs.read_pdf(content(), most_pages=5, seconds=seconds)
