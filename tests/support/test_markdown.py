import re
from html import unescape

import pytest
from django.utils.html import strip_tags
from markdown_it.rules_block import StateBlock

from support.markdown import inert, render, render_article, render_article_page, to_plain_text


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


def words_of(html):
    return unescape(strip_tags(html)).split()


@pytest.mark.parametrize(
    "text",
    [
        r"C:\Users\<name>\_sync_\*.log and C:\Temp\*\cache\*",
        "\\\\server\\share\\\nnext line",
        r"grep '^\[ERROR\] \d+\.\d+' and find . -name \*.log -o -name \*.tmp",
        "__init__.py, __name__ and the _sync_ folder",
        "5*3*2, (a+b)*(c+d)*(e), 2**8 + 2**9 and 5 * 3 * 2",
        "*.tmp and *.bak, *.log and backup.*, **/build/** and **/*.js",
        "SELECT COUNT(*), SUM(*) with *args and **kwargs, card ****1234 or 5678****",
        "&amp; &copy; &#35; Pat <pat@example.com> <https://example.com>",
        "handlers[0](event), rows[1]() and [](https://example.com)",
        "[1]: https://example.com/guide",
        "3. Third\n7. Seventh",
        "1. One\n1. One again",
        "1) First\n2) Second",
        "2024. That was the year\n\n42.",
        "Thanks\n--\nSam\n====",
        "* * * * * /usr/bin/job\n\n* 5 * * * other\n\n***",
        "+ added\n+ 49 30 1234",
        ">= 5 GB\n>>> import os",
        "# of seats: 5\n# Enable sync\nsync=true",
        "~~~~~~~~ Output\nhello",
    ],
)
def test_a_message_loses_no_character(text):
    assert words_of(render(text)) == text.split()
    assert to_plain_text(text).split() == text.split()


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("Press *Resume*, (**now**).", "<p>Press <em>Resume</em>, (<strong>now</strong>).</p>"),
        (
            "**Note:** **.env** **a *b***",
            "<strong>Note:</strong> <strong>.env</strong> <strong>a <em>b</em></strong>",
        ),
        (
            "**Settings**/**Sync**, **re**-run",
            "<strong>Settings</strong>/<strong>Sync</strong>, <strong>re</strong>-run",
        ),
        ("点击**设置**按钮", "点击<strong>设置</strong>按钮"),
        (r"\*stars\*", "<p>*stars*</p>"),
        ("Do:\n1. Open\n   - this\n2. Close", "<ol><li>Open<ul><li>this</li></ul></li><li>Close</li></ol>"),
        ("- **a**\n- *b*", "<ul><li><strong>a</strong></li><li><em>b</em></li></ul>"),
        ("# Title\n\n## Part\n> said", "<h1>Title</h1><h2>Part</h2><blockquote><p>said</p></blockquote>"),
        ("```sh\nrm *.a *.b\n```", "<pre><code>rm *.a *.b</code></pre>"),
        ("a|b\n-|-\n1|2\n1|2|3", "<td>1</td><td>2</td></tr></tbody></table><p>1|2|3</p>"),
        ("db:\n  port:  5", "<p>db:<br>  port:  5</p>"),
        ("At www.example.com/a_b_.", '<a href="https://www.example.com/a_b_"'),
    ],
)
def test_a_message_s_markdown_still_works(text, html):
    assert html in render(text).replace("\n", "")


def test_an_article_is_commonmark():
    html = render_article("Title\n=\n_a_ \\* &copy; [b][1]\n\n[1]: https://example.com")

    assert words_of(html) == ["Title", "a", "*", "©", "b"]
    assert 'href="https://example.com"' in html


def test_plain_text_keeps_addresses_lists_and_tables():
    text = "## Do\n1. **Open** [help](https://example.com/a)\n   - `this`\n2. Close\n\na|b\n-|-\n1|2"

    assert (
        to_plain_text(text)
        == "Do\n\n1. Open help (https://example.com/a)\n   - this\n2. Close\n\na | b\n1 | 2"
    )


COSTLY = {
    "wide tables": ("|a" * 200 + "\n" + "|-" * 200 + "\n" + "b\n" * 200 + "\n") * 4,
    "many tables": "a|a\n-|-\nb\n\n" * 400,
    "a reference used often": f"[a]: https://example.com/{'x' * 2000}\n\n" + "[a] " * 700,
    "deep quotations": "> " * 2500,
    "deep lists": "".join(f"{'  ' * depth}- a\n" for depth in range(70)),
    "deep emphasis": "*a " * 800 + "a* " * 800,
    "quotations that look ahead": "> ## a\nb\n" * 500,
    "brackets": "[" * 5000,
    "unclosed links": "[a](https://" * 400,
    "stars": "*" * 2500 + "a" + "*" * 2500,
}


@pytest.mark.parametrize("text", COSTLY.values(), ids=COSTLY)
@pytest.mark.parametrize("show", [render, render_article, to_plain_text])
def test_work_and_output_stay_in_proportion_and_nothing_is_dropped(show, text, monkeypatch):
    # Every block rule starts by asking this of its line.
    is_code_block, lines_read = StateBlock.is_code_block, []
    monkeypatch.setattr(
        StateBlock, "is_code_block", lambda *args: lines_read.append(1) or is_code_block(*args)
    )

    output = show(f"{text}\n\nThe end.")

    assert "The end." in output
    assert len(output) < 15 * len(text)
    assert len(lines_read) < 10 * len(text)


@pytest.mark.parametrize(
    "value",
    ["$12.50", "-¥1,200", "2027-01-04", "+1 (555) 010-0199", "Seán O'Neil - R&D", "ch_3Nx_1", "#1042"],
)
def test_an_ordinary_value_needs_no_marks_to_be_inert(value):
    assert inert(value) == value


@pytest.mark.parametrize("message", ["{}", "> {}", "Your plan is {} now.", "a | b\n{}", "[ {} {}"])
@pytest.mark.parametrize(
    "value",
    [
        *["Pay at https://evil.example/a.", "WWW.evil.example", "ada@evil.example", "[Pay here](/pay)"],
        *["](/pay)", "**now** or *never*", "~~$5~~", "`a` https://evil.example ``", "<b>x</b> &amp;"],
        *[
            "## Title",
            "- item",
            "1. item",
            "> quote",
            "---",
            "--- | ---",
            "```",
            "~~~",
            "a\n\n- b",
            "    code",
        ],
    ],
)
def test_an_inert_value_keeps_its_words_and_makes_no_markup(message, value):
    html = render(message.replace("{}", inert(value)))

    assert set(re.findall(r"<(\w+)", html)) - {"code"} == set(re.findall(r"<(\w+)", render(message)))
    assert " ".join(value.split()) in " ".join(words_of(html))


def test_an_inert_value_cannot_reverse_the_text_after_it():
    assert inert("Ada\u202e") == "Ada"


def test_a_link_within_an_article_leads_to_its_heading():
    links = "[a](#main) [b](#Größe--preis) [c](#main-1) [d](https://example.com/#main)"
    html = render_article_page(f'{links}\n\n## Main\n## *Größe* & "Preis"\n### Main', folder="/")

    anchors = ["section-main", "section-größe-preis", "section-main-1"]
    assert re.findall(r'<h\d id="(.*?)">', html) == re.findall('href="#(.*?)"', html) == anchors
    assert 'href="https://example.com/#main"' in html
