import pytest

from support.markdown import render


def test_ordinary_markdown_is_rendered():
    html = render("**Restart** it\nthen `sync`\n\n1. Open [help](https://example.com/a?b=1&c=2)")

    assert "<strong>Restart</strong> it<br>" in html
    assert "<code>sync</code>" in html
    assert '<a href="https://example.com/a?b=1&amp;c=2" rel="nofollow noopener noreferrer">help</a>' in html


def test_html_is_shown_as_text():
    assert render("<script>alert(1)</script>") == "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>\n"


@pytest.mark.parametrize(
    "text",
    [
        "[x](javascript:alert(1))",
        "[x](JaVaScRiPt&colon;alert(1))",
        "[x](data:image/png;base64,AAAA)",
        "<vbscript:run>",
        "[x](ftp://example.com)",
    ],
)
def test_only_web_and_mail_links_lead_anywhere(text):
    assert "href" not in render(text)


@pytest.mark.parametrize(
    "text", ["![pixel](https://example.com/p.gif)", '<img src="https://example.com/p.gif">']
)
def test_no_image_is_fetched(text):
    assert "<img" not in render(text)


def test_a_title_cannot_break_out_of_its_attribute():
    assert 'title="a&quot; onclick=&quot;b"' in render("""[x](https://example.com 'a" onclick="b')""")
