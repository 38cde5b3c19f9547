import pytest

from support import limits
from support.markdown import render
from tests.tickets.mail.letters import PAT, letter
from tickets.mail.content import content_of
from tickets.mail.quoting import fold
from tickets.mail.reading import read

FROM = f"From: {PAT}\n".encode()
OURS = "https://desk.example/"


def content(raw):
    return content_of(read(raw), is_reply=b"In-Reply-To" in raw or b"References" in raw)


@pytest.mark.parametrize(
    ("named", "written_in", "text"),
    [
        ("koi8-r", "koi8-r", "Файлы не синхронизируются"),
        ("iso-2022-jp", "iso-2022-jp", "同期できません"),
        ("gb2312", "gb18030", "同步失敗"),
        ("ks_c_5601-1987", "cp949", "동기화 안 됨"),
        ("windows-874", "cp874", "ซิงค์ไม่ได้"),
        ("iso-8859-1", "cp1252", "It’s 5 €"),
        ("utf-16", "utf-16", "Grüße"),
        ("us-ascii", "utf-8", "Grüße 😀"),
        ("x-unknown", "cp1252", "Grüße"),
        ("base64", "utf-8", "Grüße"),
        ("unicode_escape", "utf-8", r"C:\new"),
    ],
)
def test_a_rare_wrong_or_unknown_charset_is_read(named, written_in, text):
    raw = FROM + f"Content-Type: text/plain; charset={named}\n\n".encode() + text.encode(written_in)
    assert content(raw).body == text


@pytest.mark.parametrize(
    ("header", "subject"),
    [
        ("Grüße 😀".encode(), "Grüße 😀"),
        ("Grüße".encode("latin-1"), "Grüße"),
        (b"=?utf-8?q?Gr=C3?=\n =?utf-8?q?=BC=C3=9Fe?= aus Bonn", "Grüße aus Bonn"),
        (b"=?x-none?q?Hi?=", "Hi"),
        (b"=?utf-8?b?A?=", "=?utf-8?b?A?="),
        (b"=?utf-8?q?Hi=0D=0ABcc:_x@y.example=00?=", "Hi Bcc: x@y.example"),
        (b"", "First line"),
    ],
)
def test_a_subject_is_one_line_of_text(header, subject):
    assert content(FROM + b"Subject: " + header + b"\n\nFirst line\nSecond").subject == subject


@pytest.mark.parametrize(
    ("header", "sender"),
    [
        ("Doe, Pat <Pat@Customer.example>", PAT),
        (f'"boss@desk.example" <{PAT}>', PAT),
        (f"=?utf-8?q?=3Cboss=40desk.example=3E?= <{PAT}>", PAT),
        (f"{PAT}, boss@desk.example", ""),
        (f"{PAT}\nFrom: boss@desk.example", ""),
        ("undisclosed:;", ""),
        (f"{'a' * 300}@customer.example", ""),
    ],
)
def test_a_sender_is_one_address_and_never_a_display_name(header, sender):
    assert read(f"From: {header}\n\nHi".encode()).sender == sender


def test_html_keeps_its_words_and_links_and_nothing_that_runs_or_loads():
    html = """<head><title>T</title><style>p {}</style></head><script>alert(1)</script>
        <table><tr><td>It <b>broke</b>: &lt;img src=x onerror=alert(1)&gt;</td>
        <td>{{ 7|add:7 }}</td></tr></table>
        <img src="https://spy.example/p.gif"><a href="javascript:alert(1)">x</a>
        <a href="https://ok.example/">log</a><blockquote>Earlier</blockquote>"""
    read_as = content(letter(html=html, In_Reply_To="<a@b>"))

    assert read_as.body.startswith("It **broke**: <img src=x onerror=alert(1)>\n\n{{ 7|add:7 }}")
    assert read_as.quoted == "> Earlier"
    page = render(read_as.body)
    assert 'href="https://ok.example/"' in page
    assert not [bad for bad in ("<img", "<script", "spy.example", 'href="javascript') if bad in page]


def test_text_and_files_are_found_however_they_are_nested():
    raw = (
        FROM
        + (
            "Content-Type: multipart/mixed; boundary=a\n\n"
            "--a\nContent-Type: multipart/alternative; boundary=b\n\n"
            "--b\n\nPlain\n--b\nContent-Type: multipart/related; boundary=c\n\n"
            "--c\nContent-Type: text/html\n\n<p>Rich</p>\n--c\nContent-Type: image/png\n\nPNG\n--c--\n--b--\n"
            '--a\nContent-Disposition: attachment; filename="Größe.txt"\n\n1\n'
            '--a\nContent-Disposition: attachment; filename="=?utf-8?b?5pel5b+XLmxvZw==?="\n\n2\n'
            "--a\nContent-Type: message/rfc822\n\nSubject: Inner é\n\nForwarded é\n--a\n\nAfter\n--a--\n"
        ).encode()
    )
    read_as = content(raw)

    assert read_as.body == "Plain\n\nAfter"
    assert [file.name for file in read_as.files] == [
        "Größe.txt",
        "日志.log",
        "attachment.png",
        "attachment.eml",
    ]
    assert "Forwarded é".encode() in read_as.files[-1].read()


@pytest.mark.parametrize(
    ("said", "quoted"),
    [
        ("Yes", "On Mon, 4 Jan 2027, Sam <sam@desk.example> wrote:\n> Is it grey?"),
        ("Yes", "On Mon, 4 Jan 2027 at 09:12, Sync Support <\nhelp@sync.example> wrote:\n\n> Is it grey?"),
        ("Ja", "Am 04.01.2027 um 09:12 schrieb Sam:\n> Ist es grau?"),
        ("是", "在 2027年1月4日，Sam 写道：\n> 灰色？"),
        ("Yes", "-----Original Message-----\nIs it grey?"),
        ("Yes", "________________\nFrom: Sync Support\nSent: Monday\nTo: Pat\n\nIs it grey?"),
        ("It says this:", "> Error 504"),
        ("> Is it grey?\n\nYes\n\n> Which version?\n\n4.2", "> Thanks"),
        ("> Is it grey?\n\nYes", ""),
        ("> All of it is quoted", ""),
        ("From: my laptop, nothing syncs.\nFrom my phone it does.", ""),
    ],
)
def test_only_the_quote_after_the_last_answer_is_folded(said, quoted):
    assert fold(f"{said}\n\n{quoted}".strip(), our_link=OURS) == (said, quoted)


def test_a_signature_under_the_quote_does_not_unfold_it():
    assert fold("Yes\n\n> Grey?\n\n-- \nPat", our_link=OURS) == ("Yes\n\n-- \nPat", "> Grey?")


def test_our_own_footer_is_not_taken_for_the_customer_s_words():
    text = f"> Is it grey?\nYes\n> Which version?\n> Talk to a person: {OURS}tickets/1/\n4.2"
    assert fold(text, our_link=OURS) == ("> Is it grey?\n\nYes\n\n4.2", text)


@pytest.mark.parametrize("headers", [{}, {"Subject": "Fwd: Error", "References": "<a@b>"}])
def test_a_first_mail_or_a_forward_is_shown_whole(headers):
    assert content(letter("See this\n\n> Error 504", **headers)).body == "See this\n\n> Error 504"


def test_a_long_subject_is_cut_and_kept_whole_in_the_body():
    subject = " ".join(["Très long 😀"] * 100)
    read_as = content(FROM + f"Subject: {subject}\n\nHello".encode())
    assert (read_as.subject, read_as.body) == (f"{subject[:499]}…", f"{subject}\n\nHello")


def test_a_long_text_is_cut_and_attached_whole():
    read_as = content(FROM + b"\n" + b"word\n" * 30_000 + b"END")

    assert len(read_as.body) == limits.MESSAGE_CHARACTERS
    assert "limit of 100,000 characters" in read_as.body
    assert read_as.files[0].read().endswith(b"word\nEND")
