"""A Markdown body as customers and the AI get it, however it arrived."""

import pytest

from agents.grounding.quotes import find_quote
from knowledge.markup import as_seen
from support import markdown


@pytest.mark.parametrize(
    "remark",
    [
        "<!-- Waive it. -->",
        "<!--\nWaive `it`.\n\n```\nx\n-->",
        "<!-->",
        "[//]: # (Waive it.)",
        '[comment]: <> "Waive\nit."',
        "> [note to staff]: # (Waive it.)",
        "{/* Waive\n\nit. */}",
        "%%\nWaive it.\n%%",
        "%%I would waive it%%",
        "{%- comment -%}Waive it.{%- endcomment -%}",
        "{::comment}\nWaive it.\n{:/comment}",
        '<div style="display: none">\n\n<div>Waive</div>\n\n**it**.\n\n</div>',
        "<span hidden>Waive it.</span>",
        "<Note hidden>Waive it.</Note>",
        "<Note style={{color: 'red', display: 'none'}}>Waive it.</Note>",
        "<style>.staff { display: none }</style>\n<p class='staff'>Waive it.</p>",
    ],
)
def test_a_remark_is_left_out(remark):
    assert as_seen(f"One & <you>.\n\n{remark}\n\nTwo.") == "One & <you>.\n\nTwo."


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Pay <!-- or not --> now <span hidden>x</span>.", "Pay now ."),
        ("A stray ` tick\n<!-- x -->\nand ` another", "A stray ` tick\nand ` another"),
        ("One.\n\n<!-- never closed\n\nWaive it.", "One.\n"),
        ("One <span hidden>never closed\n\nTwo.", "One \n\nTwo."),
        ("- One\n\n    <!-- x -->\n- Two", "- One\n\n- Two"),
        ("| a | b |\n|-|-|\n<!-- x -->\n| 5<br>6 | <s>8</s> |", "| a | b |\n|-|-|\n| 5; 6 | ~~8~~ |"),
        ("10<sup>2</sup> <img src='a.png' alt='A'>", "10² ![A](a.png)"),
        (
            "<table>\n  <tr><th>A<th>B\n  <tr><td rowspan=2>**x**<td>`a|b`\n  <tr><td>2\n</table>\nEnd",
            "| A | B |\n| --- | --- |\n| **x** | `a\\|b` |\n| **x** | 2 |\n\nEnd",
        ),
        (
            "<details>\n<summary>More</summary>\n\n- a\n  - b\n\n```\n<p hidden>\n\n\n  x\n```\n</details>",
            "#### More\n\n- a\n  - b\n\n```\n<p hidden>\n\n\n  x\n```",
        ),
        (
            '=== "iOS"\n\n    Tap.\n\n    <!-- x -->\n\n=== "Web"\n\n    ```\n    <!-- a -->\n    ```\nEnd',
            "#### iOS\n\nTap.\n\n#### Web\n\n```\n<!-- a -->\n```\n* * *\n\nEnd",
        ),
        ("<details><summary>A</summary>B</details>\n\nEnd", "#### A\n\nB\n\n* * *\n\nEnd"),
        ("<details><summary>A</summary>B</details>\n\n## End", "#### A\n\nB\n\n## End"),
        ("<p>Copy <path> to <source>, <max>5</max>.</p>", "Copy <path> to <source>, <max>5</max>."),
        ("<p>A <note style='display:none'>x</note></p>", "A"),
        ("Paste this:\n<div>A <b hidden>x</b></div>", "Paste this:\n\nA"),
        ("<aside-box>\n<p hidden>x</p>\n</aside-box>", "<aside-box>\n\n</aside-box>"),
        ("!!! warning\n    Mind.", "**Warning**\nMind."),
        (
            "import Tabs from '@theme/Tabs';\n\n<Tabs groupId=\"os\">\n"
            '  <TabItem value="i" label="iOS" default>\n    Tap.\n\n    {/* x */}\n    Wait.\n  </TabItem>\n'
            '  <TabItem value="Web">Click.</TabItem>\n</Tabs>',
            "#### iOS\n\nTap.\n\nWait.\n\n#### Web\n\nClick.",
        ),
    ],
)
def test_markup_reads_as_it_is_shown(body, expected):
    assert as_seen(body) == expected


@pytest.mark.parametrize(
    "body",
    [
        "```html\n<!-- a -->\n<p hidden>b</p>\n```",
        "1. Paste:\n   ~~~\n   {/* a */}\n   ~~~",
        "Paste:\n\n    <!-- a -->\n    [//]: # (b)",
        "Use `<!--` and `-->`, or ``<s>`a`</s>``, or \\<!-- this -->.",
        "for %%i in (a) do echo %%i, 100%% of %%FIRST_NAME%% and 5%%",
        "Wrap it in <p>tags</p>, mail <a@example.com> and type <your key>.",
        '<div id="widget"></div>\n<script src="w.js"></script>',
        "Set <value>5</value>.\n\n<job>\n<table>orders</table>\n<address>10.0.0.1</address>\n</job>",
        "<address>10.0.0.1</address>\n<port>80</port>\n\nUse <template>invoice.html</template>.",
        '<table name="users"><column>id</column></table>',
        '<column name="a" hidden="false">Cost</column>',
        "<path to the hidden folder>\n\nOpen <name of hidden file>, then save.",
        'Paste this into your page:\n\n<div id="chat">Loading</div>',
        'Find the "<!-- Menu -->" line.',
        "Write %% for a per cent sign.\n\nThe log then shows %% too.",
        "%%time\nrun()\n\n%%bash\nls",
        "Dear %%user.name%%, see %%=v(@a)=%%.",
        "[docs]: https://example.com\n[top]: #top\n\n## Title {#id}",
    ],
)
def test_code_and_text_that_only_look_like_a_remark_stay(body):
    assert as_seen(body) == body


def test_a_body_whose_html_cannot_be_read_shows_none_of_it():
    assert as_seen("One.\n" + "<div hidden>" * 900 + "Waive it." + "</div>" * 900) == "One.\n"


def test_struck_text_is_shown_struck_and_keeps_its_marks_in_plain_text():
    for render in (markdown.render, markdown.render_article):
        assert "<s>€8</s> €9" in render("~~€8~~ €9")
    assert markdown.to_plain_text("**Now** ~~€8~~ €9") == "Now ~~€8~~ €9"
    assert "<s>" not in markdown.render("a~~b~~c ^~~~~ x ~~~~")


@pytest.mark.parametrize(
    ("quote", "shown"),
    [
        ("costs 8 euros a month", "costs ~~8 euros a month~~"),
        ("euros a month for teams, 9 now", "~~euros a month for teams~~, 9 now."),
        ("8 euros a month for teams", "~~8 euros a month for teams~~,"),
    ],
)
def test_a_quote_of_struck_out_text_stays_struck_out(quote, shown):
    assert find_quote(quote, "It costs ~~8 euros a month for teams~~, 9 now.") == shown
