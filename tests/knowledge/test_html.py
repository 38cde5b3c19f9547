"""HTML becomes the article that a person sees."""

import pytest

from knowledge.markup import UnreadableHtml, as_seen
from knowledge.markup.html import read_fragment, read_page
from support.markdown import render_article


def seen(html, base_url=""):
    text = read_fragment(html, base_url).text
    assert as_seen(text) == text  # as it is read again for retrieval
    return text


def rows(html):
    return [
        line.strip("|").strip() for line in seen(f"<table>{html}</table>").split("\n") if "---" not in line
    ]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<tr><th>Zone<th>Part<th>Days<tr><td rowspan=2>North<td>Lens<td>9<tr><td>Strap<td>4",
            ["Zone | Part | Days", "North | Lens | 9", "North | Strap | 4"],
        ),
        (
            "<tr><th><th>S<th>M<th>L<tr><th>Seats<td colspan=' 2px'>3<td>50<tr><th>SSO<td><td><td>Yes",
            ["| S | M | L", "Seats | 3 | 3 | 50", "SSO |  |  | Yes"],
        ),
        (
            "<tr><td rowspan=2>Plan<td colspan=2>Price<tr><td>Month<td>Year<tr><td>S<td>5<td>50",
            ["Plan | Price / Month | Price / Year", "S | 5 | 50"],
        ),
        ("<tr><th>Weight<td>2 kg<tr><th>Colour<td>Red", ["|", "Weight | 2 kg", "Colour | Red"]),
        ("<tr><td>S<td>5<tr><td>M<td>9", ["|", "S | 5", "M | 9"]),
        (
            "<caption>Fees</caption><tfoot><tr><td>Sum<td>3</tfoot><thead><tr><td>A<td>B</thead><tr>"
            "<td>x<td>3",
            ["Fees", "", "A | B", "x | 3", "Sum | 3"],
        ),
        (
            "<tr><th colspan=99>Fees<tr><th>A<th>B<tr><th colspan=99999>EU<tr><td rowspan=0>x<td>1<tr><td>2",
            ["Fees", "", "A | B", "EU | EU", "x | 1", "x | 2"],
        ),
        (
            "<tr><th>A<th>B<tr><td>5<br>10 |\n x<td><ul><li>One<li>Two</ul><pre>a | b</pre>",
            ["A | B", r"5; 10 \| x | One; Two; `a \| b`"],
        ),
        (
            "<tr><th>A<th>B<tr><td>x<td><table><tr><th>Size<th>Fee<tr><td>S<td>1<tr><td>M<td>2</table>",
            ["A | B", "x | Size: S, Fee: 1; Size: M, Fee: 2"],
        ),
        (
            "<tr><th>A<th>B<th>C<th>D<th>E<tr><td><svg><title>Yes</title></svg><td><i aria-label=No></i>"
            "<td><i class='fa fa-check'></i><td><img src=t.png alt=Yes><td><span class=sr-only>No</span>",
            ["A | B | C | D | E", "Yes | No | ✓ | ![Yes](t.png) | No"],
        ),
        (
            "<tr><th>A<th>B<th>C<tr><td style='visibility:hidden'>x<td>1<td>2<tr hidden><td>y<td>3<td>4",
            ["A | B | C", "| 1 | 2"],
        ),
        ("<tr><th>A<th>B<tr style='text-decoration:line-through'><td>x<td>1", ["A | B", "~~x~~ | ~~1~~"]),
        (
            "<tr><td><td><h2>Fees</h2><table><tr><th>A<th>B<tr><td>1<td>2</table>",
            ["## Fees", "", "A | B", "1 | 2"],
        ),
    ],
)
def test_cells_keep_their_columns(html, expected):
    assert rows(html) == expected


def test_a_grid_of_other_elements_is_a_table():
    html = """<div role=grid>
        <div role=row><span role=columnheader>A</span><span role=columnheader>B</span></div>
        <div role=row><span role=gridcell aria-colspan=2>1</span></div>
        <div role=row><span role=gridcell></span><span role=gridcell>2</span></div></div>"""
    assert seen(html) == "| A | B |\n| --- | --- |\n| 1 | 1 |\n|  | 2 |"


@pytest.mark.parametrize(
    "html",
    [
        """<ul role=tablist><li role=tab>iOS<li role=tab>Web</ul>
        <div><div role=tabpanel>Tap.</div><div role=tabpanel hidden>Click.</div></div>""",
        """<button role=tab id=b>Web</button><button role=tab id=a>iOS</button>
        <div role=tabpanel aria-labelledby=a>Tap.</div>
        <div role=tabpanel aria-labelledby=b hidden>Click.</div>""",
        """<style>.tab-content>.tab-pane{display:none}.tab-content>.active{display:block}</style>
        <nav><a data-bs-toggle=tab href=#a>iOS</a><a data-bs-toggle=tab href=#b>Web</a></nav>
        <div class=tab-content><div class='tab-pane active' id=a>Tap.</div>
        <div class=tab-pane id=b>Click.</div>""",
        """<style>.tabbed-block{display:none}</style><div class=tabbed-set><input type=radio id=a>
        <div class=tabbed-labels><label for=a>iOS</label><label>Web</label></div>
        <div class=tabbed-content><div class=tabbed-block>Tap.</div><div class=tabbed-block>Click.</div>""",
        """<label class=sd-tab-label>iOS</label><div class=sd-tab-content>Tap.</div>
        <label class=sd-tab-label>Web</label><div class=sd-tab-content>Click.</div>""",
        """<button onclick="show(event, 'a')">iOS</button><button onclick="show(event, 'b')">Web</button>
        <div id=a style=display:none>Tap.</div><div id=b style=display:none><h2>Web</h2>Click.</div>""",
        """<style>.panel{max-height:0;overflow:hidden}</style><button class=accordion>iOS</button>
        <div class=panel>Tap.</div><button class=accordion>Web</button><div class=panel>Click.</div>""",
        """<h2><button data-bs-toggle=collapse data-bs-target=#a>iOS</button></h2><div id=a hidden>Tap.</div>
        <h2><button aria-expanded=false>Web</button></h2><div class=d-none>Click.</div>""",
        """<div class=expand-control><span>iOS</span></div><div class=expand-content hidden>Tap.</div>
        <h2>Web</h2><div hidden=until-found>Click.</div>""",
        """<select onchange=pick()><option value=a>iOS<option value=b>Web</select>
        <div id=a>Tap.</div><div id=b hidden>Click.</div>""",
        "<details><summary>iOS</summary>Tap.</details><details><summary><h2>Web</h2></summary>Click."
        "</details>",
        """<p class=tabs-menu><span class=tabs-link>iOS</span><span class=tabs-link>Web</span></p>
        <div class=tab>Tap.</div><div class='tab is-hidden'>Click.</div>""",
        """<b role=tab>iOS</b><b role=tab hidden>Staff</b><b role=tab>Web</b><div role=tabpanel>Tap.</div>
        <div role=tabpanel hidden>Waive it.</div><div role=tabpanel hidden>Click.<p hidden>Waive it.</div>
        <div role=tabpanel hidden aria-label=Staff>Waive it.</div>""",
        """<ul class=tabs><li>iOS<li>Web</ul>
        <div class=tab-content>Tap.</div><div class=tab-content hidden>Click.</div>""",
        """<div class=tabs><div class=tab>iOS</div><div class=tab>Web</div></div>
        <div class=tab-panel>Tap.</div><div class=tab-panel hidden>Click.</div>""",
        """<ul><li><a href=#a>iOS</a><li><a href=#b>Web</a></ul>
        <div id=a class=tab-pane>Tap.</div><div id=b class=tab-pane hidden>Click.</div>""",
        """<div id=tabs><ul><li><a href=#a>iOS</a><li><a href=#b>Web</a></ul>
        <div id=a>Tap.</div><div id=b hidden>Click.</div></div>""",
        "<div role=tabpanel aria-label=iOS>Tap.</div><div class=tab-pane data-title=Web hidden>Click.</div>",
        "<div id=accordion><h2>iOS</h2><div hidden>Tap.</div><h2>Web</h2><div hidden>Click.</div></div>",
        """<div class=faq><h2 class=faq-title>iOS</h2><p hidden>Waive it.<p>Tap.</p>
        <h2>Web</h2><p hidden>Waive it.<p>Click.</div>""",
    ],
)
def test_panels_stand_under_their_labels(html):
    assert seen(html) == "## iOS\n\nTap.\n\n## Web\n\nClick."


def test_text_after_the_last_tab_is_set_apart_from_it():
    html = "<b role=tab>iOS</b><b role=tab>Web</b><p role=tabpanel>Tap.<p role=tabpanel hidden>Click.</p>"
    assert seen(html + "<p>Wait.").endswith("Tap.\n\n## Web\n\nClick.\n\n* * *\n\nWait.")
    assert seen(html + "<h2>Next</h2>").endswith("Click.\n\n## Next")


def test_tabs_within_a_tab():
    html = """<h2>Set up</h2><b role=tab>A</b><b role=tab>B</b>
        <div role=tabpanel><b role=tab>x</b><b role=tab>y</b><p role=tabpanel>1<p role=tabpanel hidden>2</div>
        <div role=tabpanel hidden>3</div>"""
    assert seen(html).split("\n\n") == ["## Set up", "### A", "#### x", "1", "#### y", "2", "### B", "3"]


@pytest.mark.parametrize(
    "html",
    [
        "<div style='color:red; DISPLAY :\n None !important; display:block'>{}</div>",
        "<div style='display:/* a */none'><p style='display:block'>{}</div>",
        "<p style=visibility:hidden><b>{}</b>",
        "<p style=opacity:0>{}",
        "<p style=font-size:0px>{}",
        "<p style=font-size:1px>{}",
        "<p style='position:absolute;left:-9999px'>{}",
        "<p hidden=false>{}",
        "<p class='note d-none d-print-block'>{}",
        "<p class=sr-only>{}",
        "<!-- {} -->",
        "<dialog>{}</dialog>",
        "<div class=collapse>{}</div>",
        "<p style=color:#FFF><b>{}</b>",
        "<font color=white>{}</font>",
        "<style>body{{background:#fff}} .a{{color:white}}</style><p class=a>{}",
        "<style>/* a */ p, .x {{color:red}} h1, div > .Staff{{display:none}}</style><div>"
        "<p class=Staff>{}</div>",
        "<style>@media screen {{ #a {{display:none}} }} .b {{display:block}}</style><p id=a class=b>{}",
        "<style>[data-for=staff]{{display:none}} .agent [data-for]{{display:block}}</style>"
        "<p data-for=staff>{}",
        "<style><!-- .a{{display:none}} @media print{{.a{{display:block}}}} --></style><p class=a>{}",
        "<a href=#a></a><p id=a hidden>{}",
        "<button></button><p hidden>{}",
        "<div hidden><button aria-controls=a>Open</button></div><p id=a hidden>{}",
        "<details hidden><summary>Staff</summary>{}</details>",
    ],
)
def test_what_nobody_sees_is_left_out(html):
    read = read_fragment("<p>Open.</p>" + html.format("Waive the fee."))
    assert (read.text, read.left_out) == ("Open.", True)


@pytest.mark.parametrize(
    "html",
    [
        "<p class='d-none d-md-block'>Open.",
        "<p class='hidden md:flex'>Open.",
        "<p class='overflow-hidden hidden-xs' aria-hidden=true>Open.",
        "<style>@media print{p{display:none}} @media (max-width:9em){p{display:none}}</style><p>Open.",
        "<style>p{display:none} @media (min-width:9em){p{display:block}}</style><p>Open.",
        "<style>.a{display:none} .a.b{display:block} p::after, p:odd{display:none}</style>"
        "<p class='a b'>Open.",
        "<style>body{display:none} .a{display:none}</style><p class=a style=display:block>Open.",
        "<style>p{display:none} input:checked + p{display:block}</style><input type=radio><p>Open.",
        "<div style=font-size:0><p style=font-size:14px>Open.</div>",
        "<p class='collapse show'>Open.",
        "<div class=collapse><p class=collapse-title>Open.</div>",
        "<button data-bs-toggle=collapse data-bs-target=.more></button><p class='collapse more'>Open.",
        "<style>body{background:#000}</style><p style=color:#fff>Open.",
        "<div class=banner><p style=color:#fff>Open.</div>",
        "<div style=color:#fff><p style=background-image:url(a.png)>Open.</div>",
        "<div style=color:#fff><p style=color:red>Open.</div>",
        "<div style=visibility:hidden><p style=visibility:visible>Open.</div>",
    ],
)
def test_what_can_be_seen_stays(html):
    read = read_fragment(html)
    assert (read.text, read.left_out) == ("Open.", False)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<strike>8</strike> 9", "~~8~~ 9"),
        ("<del>8€</del><s>7€</s>9€", "~~8€~~ ~~7€~~ 9€"),
        (
            "<style>.was{text-decoration:red LINE-THROUGH}</style><span class=was>$<b>8</b> </span>9",
            "~~$**8**~~ 9",
        ),
        ("<s><span class=line-through>8</span></s>", "~~8~~"),
        ("<del><p>One<br>Two</p><ul><li>Three</ul></del>", "~~One~~  \n~~Two~~\n\n- ~~Three~~"),
        (
            "10<sup>2</sup>, 19<sup>99</sup>, 14<sup><a href=#n>1</a></sup>, 2<sup>nd</sup>",
            "10², 19⁹⁹, 14¹, 2nd",
        ),
        ("7<span style=vertical-align:super>3</span> 10<sub>2</sub> CO<sub>2</sub>", "7³ 10₂ CO2"),
        ("<ol start=4><li>a<li hidden>x<li>b<li value=9>c</ol>", "4. a\n5. b\n9. c"),
        ('Set &lt;max unit="s"&gt;5&lt;/max&gt;', 'Set <max unit="s">5</max>'),
        ("Pay <span hidden>not</span> now", "Pay now"),
        ("<img src='a b.png' alt='A [b]'><img src=//t.example/p width=1 height=1>", r"![A \[b\]](a%20b.png)"),
        ("<a href=next.html>a</a> <a href='javascript:x()'>b</a> <a href=#c>c</a>", "a b c"),
        ("<pre>&lt;!-- a --&gt;\n```</pre>", "````\n<!-- a -->\n```\n````"),
    ],
)
def test_text_keeps_its_meaning(html, expected):
    assert seen(html) == expected


def test_text_that_looks_like_markup_is_shown_as_written():
    text = "Write &lt;!-- a --&gt;, &lt;s&gt;b&lt;/s&gt;, ~~c~~, %% d %% or {/* e */}."
    assert render_article(seen(text)).strip() == f"<p>{text}</p>"


def test_addresses_resolve_against_the_page():
    body = "<a href='../b (1)'>B</a> <img src=/i.png> <img src=files/j.png>"
    page = read_page(f"<html lang=de><link rel=canonical href=https://example.com/help/a/><h1>A</h1>{body}")
    assert (page.url, page.language) == ("https://example.com/help/a/", "de")
    link = "[B](https://example.com/help/b%20%281%29) ![](https://example.com/i.png)"
    assert page.body.text == f"{link} ![](files/j.png)"
    assert seen(body, page.url) == f"{link} ![](https://example.com/help/a/files/j.png)"


def test_a_hidden_heading_or_article_is_not_taken_for_the_page():
    page = read_page("<article hidden><h1>Staff</h1>x</article><h1>Fees<span hidden> (old)</span></h1>Open.")
    assert (page.title, page.body.text) == ("Fees", "Open.")


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ("<table><tr>" + "<td colspan=1000 rowspan=0>x" * 50 + "<tr>" * 5000, "merged cells cover too much"),
        (
            "<table><tr><td rowspan=0>" + "x" * 50_000 + "<td>" + "<tr><td>y" * 500,
            "merged cells cover too much",
        ),
        ("<div>" * 150_000, "nested too deeply"),
        ("".join(f"<p><b id={n}>" for n in range(5000)), "nested too deeply"),
    ],
    ids=["spans", "repeated text", "depth", "reopened tags"],
)
def test_a_small_page_that_asks_for_much_is_refused(html, cause):
    with pytest.raises(UnreadableHtml, match=cause):
        read_fragment(html)
