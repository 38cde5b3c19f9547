"""An imported PDF is the article that a person sees."""

import pytest

from knowledge.pdf import blocks, layout
from knowledge.pdf.article import write_article
from knowledge.readers import pages as reader
from knowledge.readers import read_articles
from support.file_errors import ErrorReport
from support.markdown import render_article
from tests.knowledge.pdfs import SCAN, annotation, box, document, line, lines, link, table, text
from tests.tickets.attachments.samples import pdf

LOOKS = ["grid", "rules", "shaded", "bare"]
PLANS = [
    ["Feature", "Basic", "Team"],
    ["Audit log", "", "✓"],
    ["Phone support at\nthe weekend", "", "Yes"],
    ["Seats", "3", ""],
]
HEADER = "| Feature | Basic | Team |\n| --- | --- | --- |\n"
ROWS = "| Audit log |  | ✓ |\n| Phone support at the weekend |  | Yes |\n| Seats | 3 |  |"
RETURNS = [
    "You can send back any item that you",
    "bought from us within thirty days of the",
    "day on which it came to your door, and",
    "we pay for the postage.",
]
REPAIRS = [
    "Repairs are made in our own workshop",
    "and take about two weeks from the day",
    "on which the parcel reaches us, unless",
    "a part must be ordered.",
]


def body(*pages, **options):
    """Skips the process, which takes longer to start than these pages take to read."""
    _, *read = layout.read_document(document(*pages, **options), 10)
    return write_article([blocks.load(page) for page in read])


def imported(tmp_path, content):
    (path := tmp_path / "plans.pdf").write_bytes(content)
    entries = read_articles([path], problems := ErrorReport())
    return [entry.fields["body"] for entry in entries], "\n".join(problems.errors)


def test_an_import_keeps_columns_and_links_and_leaves_out_unseen_text(tmp_path):
    page = [
        table(PLANS),
        text(50, 300, "Order here"),
        link("https://shop.example/order", (50, 290, 100, 303)),
        text(50, 330, "Staff may give 40% off", state="1 g"),
    ]
    expected = f"{HEADER}{ROWS}\n\n[Order here](https://shop.example/order)"
    assert imported(tmp_path, document(page)) == ([expected], "")


def test_printed_comment_marks_are_not_taken_for_comments(tmp_path):
    (article,), _ = imported(tmp_path, document([text(50, 100, "Type %% a %% or {# b #} or <!-- c -->")]))
    assert render_article(article).strip() == "<p>Type %% a %% or {# b #} or &lt;!-- c --&gt;</p>"


def test_a_locked_or_overlong_pdf_is_refused_with_the_cause(tmp_path, monkeypatch):
    assert imported(tmp_path, pdf("Hi", password="")) == (["Hi"], "")
    assert "needs a password" in imported(tmp_path, pdf("Hi", password="secret"))[1]
    monkeypatch.setattr(reader, "PDF_PAGES", 2)
    bodies, errors = imported(tmp_path, pdf("One", "Two", "Three"))
    assert not bodies and "has 3 pages; the limit is 2" in errors


@pytest.mark.parametrize("look", LOOKS)
def test_empty_and_wrapped_cells_keep_their_columns(look):
    page = [text(50, 70, "Compare the plans."), table(PLANS, look=look), text(50, 260, "Prices may change.")]
    assert body(page) == f"Compare the plans.\n\n{HEADER}{ROWS}\n\nPrices may change."


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize("repeats_header", [True, False])
@pytest.mark.parametrize("rows_left", [1, 2])
def test_a_table_goes_on_over_a_page(look, repeats_header, rows_left):
    rest = PLANS[:repeats_header] + PLANS[-rows_left:]
    first = [table(PLANS[:-rows_left], top=650, look=look), text(290, 780, "1")]
    second = [table(rest, top=50, look=look, has_header=repeats_header), text(290, 780, "2")]
    assert body(first, second) == HEADER + ROWS


def test_a_wrapped_heading_may_rise_above_its_row():
    header = [text(55, 112, "Plan"), lines(155, 100, "Number of", "seats")]
    rows = table([["Basic", "3"], ["Team", "50"]], top=120, look="rules", has_header=False)
    assert body([*header, rows]).startswith("| Plan | Number of seats |\n| --- | --- |\n| Basic | 3 |")


def test_tables_that_follow_each_other_stay_apart():
    sizes = [text(55, 260, "Size"), text(100, 260, "20 cm"), text(55, 275, "Weight"), text(100, 275, "3 kg")]
    assert body([table(PLANS, look="bare"), *sizes]).startswith(f"{HEADER}{ROWS}\n\n| Size | 20 cm |\n")


def test_cards_side_by_side_are_read_one_by_one():
    cards = [lines(50, 100, "Basic", "• 3 seats", "• Mail"), lines(200, 100, "Team", "• 50 seats", "• Phone")]
    assert body(cards) == "Basic\n\n- 3 seats\n- Mail\n\nTeam\n\n- 50 seats\n- Phone"


def test_a_new_table_on_the_next_page_keeps_its_own_header():
    other = [["Country", "Days", "Fee"], ["Spain", "4", "None"]]
    assert f"{ROWS}\n\n| Country | Days | Fee |\n| ---" in body([table(PLANS)], [table(other)])


def test_a_merged_cell_speaks_for_each_row_and_column():
    cells = [
        (0, 0, 1, 2, "Plan"), (1, 0, 3, 1, "Seats"), (1, 1, 2, 2, "Least"), (2, 1, 3, 2, "Most"),
        (0, 2, 1, 3, "Basic"), (1, 2, 2, 4, "1"), (2, 2, 3, 3, "3"),
        (0, 3, 1, 4, "Team"), (2, 3, 3, 4, "50"),
        (0, 4, 1, 5, "Custom"), (1, 4, 3, 5, "Ask us"),
    ]  # fmt: skip
    page = []
    for left, top, right, bottom, words in cells:
        page.append(box(50 + 80 * left, 100 + 20 * top, 50 + 80 * right, 100 + 20 * bottom))
        page.append(text(55 + 80 * left, 114 + 20 * top, words))
    assert body(page).splitlines() == [
        "| Plan | Seats / Least | Seats / Most |",
        "| --- | --- | --- |",
        "| Basic | 1 | 3 |",
        "| Team | 1 | 50 |",
        "| Custom | Ask us | Ask us |",
    ]


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize(
    ("drawing", "expected"),
    [
        ("160 660 m 164 655 l 172 667 l S", "✓"),
        ("160 656 m 170 666 l S 160 666 m 170 656 l S", "✗"),
        (
            "q 158 661 m 166 669 l 174 661 l 166 653 l f 1 G 163 658 m 169 664 l S 163 664 m 169 658 l S Q",
            "✗",
        ),
        ("160 666 m 165 656 l 170 666 l S", "(icon)"),
    ],
)
def test_a_drawn_tick_is_told_from_a_cross_and_from_an_empty_cell(look, drawing, expected):
    assert f"| Audit log | {expected} | ✓ |" in body([table(PLANS, look=look), drawing])


def test_an_x_in_drawn_lettering_is_no_cross():
    logo = "50 756 m 55 766 l 60 756 l S 62 756 m 72 766 l S 62 766 m 72 756 l S"
    assert body([logo, text(50, 100, "Shown")]) == "Shown"


def test_a_frame_or_a_boxed_note_is_no_table():
    note = [box(45, 100, 300, 120), text(50, 114, "Note"), box(45, 120, 300, 190), lines(50, 135, *RETURNS)]
    page = [box(20, 20, 580, 780), *note, table(PLANS, top=300)]
    assert body(page) == f"Note\n\n{' '.join(RETURNS)}\n\n{HEADER}{ROWS}"


def test_a_link_stays_on_its_words():
    page = [
        lines(50, 100, *RETURNS),
        link("https://a.example/x (1)", (176, 103, 230, 115), (50, 115, 67, 127)),
        table(PLANS, top=200),
        link("mailto:help@a.example", (55, 232, 100, 245)),
        text(50, 400, "Run me"),
        link("javascript:alert(1)", (50, 390, 100, 403)),
        box(50, 500, 150, 530, grey=0.5),
        link("https://a.example/app", (50, 500, 150, 530)),
    ]
    article = body(page)
    assert "thirty [days of the day](https://a.example/x%20%281%29) on which" in article
    assert "| [Audit log](mailto:help@a.example) |" in article
    assert article.endswith("Run me\n\n<https://a.example/app>")


@pytest.mark.parametrize(
    ("mark", "expected"),
    [
        (line(72, 97, 89, 97), "Now ~~$49~~ $39"),
        (line(72, 101, 89, 93), "Now ~~$49~~ $39"),
        (box(72, 96.5, 89, 97.2, grey=0), "Now ~~$49~~ $39"),
        (annotation("StrikeOut", (72, 91, 89, 103)), "Now ~~$49~~ $39"),
        (line(72, 101, 89, 101), "Now $49 $39"),
        (line(40, 91, 200, 91), "Now $49 $39"),
        (annotation("Highlight", (72, 91, 89, 103)), "Now $49 $39"),
    ],
)
def test_only_a_stroke_through_text_strikes_it_out(mark, expected):
    assert body([text(50, 100, "Now $49 $39"), mark]) == expected


@pytest.mark.parametrize(
    "unseen",
    [
        text(50, 200, "Secret", state="1 g"),
        text(50, 200, "Secret", state="3 Tr"),
        text(50, 200, "Secret", size=0.5),
        text(700, 200, "Secret"),
        box(40, 180, 200, 210, grey=0.5) + " " + text(50, 200, "Secret", state="0.5 g"),
        text(50, 200, "Secret") + " " + box(49, 191, 82, 203, grey=0),
        text(50, 200, "Secret") + " " + box(49, 191, 82, 203, grey=1),
        f"q 0 0 9 9 re W n {text(50, 200, 'Secret')} Q",
        annotation("FreeText", (50, 190, 200, 210), more="/Contents (Secret) /DA (/Helv 10 Tf)"),
    ],
)
def test_what_nobody_sees_stays_out(unseen):
    assert body([text(50, 100, "Shown"), unseen]) == "Shown"


def test_covered_text_stays_out_on_a_background_picture():
    assert (
        body([SCAN, text(50, 100, "Shown"), text(50, 200, "Secret"), box(45, 185, 90, 205, grey=1)])
        == "Shown"
    )


def test_text_that_only_resembles_a_running_header_stays():
    pages = [[text(50, 50, f"Error E{n} means no paper"), text(50, 300, cure)] for n, cure in enumerate("AB")]
    assert body(*pages) == "Error E0 means no paper\n\nA\n\nError E1 means no paper\n\nB"


def test_white_on_dark_and_a_scans_recognised_text_are_read():
    assert body([box(40, 80, 200, 110, grey=0.1), text(50, 100, "Light", state="1 g")]) == "Light"
    assert body([SCAN, lines(50, 100, *RETURNS, state="3 Tr")]) == " ".join(RETURNS)


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        ([text(50, 100, "\x01t the \x02oor: 2½ m\x03")], "fit the floor: 2½ m²"),
        ([text(50, 100, "$49"), text(67, 96, "1", size=6)], "$49¹"),
        ([text(50, 100, "Bill 1100"), text(50.4, 100, "Bill 1100")], "Bill 1100"),
        (["BT /Plain 10 Tf 50 700 Td [(set) -170 (very) -170 (tight)] TJ ET"], "set very tight"),
        (
            [lines(50, 100, "Everyone who works here can use single sign-", "on.")],
            "Everyone who works here can use single sign-on.",
        ),
        (
            [lines(50, 100, "A refund is paid to your card, and each re-", "fund is free.")],
            "A refund is paid to your card, and each refund is free.",
        ),
    ],
)
def test_glyphs_become_the_words_that_they_show(drawn, expected):
    assert body(drawn) == expected


@pytest.mark.parametrize("typed", ["# 1 choice", "> 5 GB", "*a* _b_ `c` [d](e) <b> &amp;", "+ VAT", "---"])
def test_text_stays_text(typed):
    escaped = typed.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert render_article(body([text(50, 100, typed)])).strip() == f"<p>{escaped}</p>"


@pytest.mark.parametrize("is_drawn_across", [False, True])
def test_columns_are_read_one_after_the_other(is_drawn_across):
    drawn = [
        (x, 130 + 12 * i, words)
        for x, side in ((50, RETURNS), (300, REPAIRS))
        for i, words in enumerate(side)
    ]
    if is_drawn_across:
        drawn.sort(key=lambda each: each[1])
    page = [text(50, 100, "What to do when something breaks", size=20), *(text(*each) for each in drawn)]
    assert body(page) == f"# What to do when something breaks\n\n{' '.join(RETURNS)}\n\n{' '.join(REPAIRS)}"


def test_headings_lists_and_code_keep_their_shape():
    page = [
        text(50, 100, "Setup", size=20),
        text(50, 130, "Steps", size=14),
        text(50, 150, "1. Open the app"),
        lines(70, 162, "• on a phone", "• on a laptop"),
        text(50, 186, "2. Sign in"),
        lines(50, 220, "if a:", "  b *= 2", font="Code"),
    ]
    steps = "1. Open the app\n   - on a phone\n   - on a laptop\n2. Sign in"
    assert body(page) == f"# Setup\n\n## Steps\n\n{steps}\n\n```\nif a:\n  b *= 2\n```"


def test_headers_and_footers_are_dropped_but_for_a_fact_in_them():
    pages = [
        [
            text(50, 40, "Owner’s guide"),
            lines(50, 100, *part),
            text(50, 770, "Call 0800 555 010"),
            text(500, 770, f"Page {number} of 2"),
        ]
        for number, part in enumerate([RETURNS[:2], RETURNS[2:]], start=1)
    ]
    assert body(*pages) == f"{' '.join(RETURNS)}\n\nCall 0800 555 010"


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("turn", ["", "0 1 -1 0 800 0 cm"])
def test_a_rotated_page_is_read_upright(rotation, turn):
    assert body([turn, table(PLANS, top=300)], rotation=rotation) == HEADER + ROWS


def test_sideways_headings_do_not_turn_their_table():
    grid = [
        box(50 + 60 * x, top, 110 + 60 * x, end) for x in range(3) for top, end in ((100, 180), (180, 200))
    ]
    headings = [
        f"q 0 1 -1 0 {x} 625 cm {text(0, 800, words)} Q"
        for x, words in ((140, "Bluetooth"), (200, "Fast charging"))
    ]
    page = [*grid, text(55, 175, "Model"), *headings, text(55, 194, "A1"), text(175, 194, "Yes")]
    assert body(page) == "| Model | Bluetooth | Fast charging |\n| --- | --- | --- |\n| A1 |  | Yes |"


@pytest.mark.parametrize(
    "posts",
    [
        [line(x, top, x, top + 30) for x in (150, 250) for top in (130, 190)],
        [line(x, 100, x, 130) for x in (150, 250)],
        [line(150, 100, 150, 220)],
    ],
    ids=["in every other row", "in the header", "after the first column"],
)
def test_a_table_with_only_some_vertical_lines_keeps_its_columns(posts):
    assert body([table(PLANS, look="rules"), box(50, 100, 350, 220), *posts]) == HEADER + ROWS


def test_a_spreadsheets_figures_stay_under_headings_that_are_set_to_the_left():
    page = [
        *(text(x, 100, words, font="Bold") for x, words in ((150, "Basic"), (220, "Plus"), (290, "Pro"))),
        *(text(x, 115, words) for x, words in ((50, "Export"), (150, "x"), (290, "x"))),
        text(50, 130, "Fax"),
        *(text(x, 145, words) for x, words in ((50, "Seats"), (212, "3"), (346, "50"))),
        *(text(x, 160, words) for x, words in ((50, "Price"), (220, "$"), (276, "19"))),
    ]
    assert body(page).splitlines() == [
        "|  | Basic | Plus | Pro |",
        "| --- | --- | --- | --- |",
        "| Export | x |  | x |",
        "| Fax |  |  |  |",
        "| Seats | 3 |  | 50 |",
        "| Price |  | $ 19 |  |",
    ]


def test_a_spreadsheets_title_is_not_part_of_its_headings():
    title = [box(50, 70, 250, 100), box(250, 70, 350, 100), text(55, 90, "Plans and prices for next year")]
    assert body([*title, table(PLANS)]) == f"Plans and prices for next year\n\n{HEADER}{ROWS}"


@pytest.mark.parametrize(("count", "baseline"), [(2, 127), (3, 134), (4, 141), (2, 134)])
def test_a_cell_over_several_rows_needs_no_lines(count, baseline):
    rows = [
        ("Region", "Days", "Fee"),
        *(("", f"{n + 1}", f"${n}0") for n in range(count)),
        ("Asia", "9", "$7"),
    ]
    page = []
    for index, row in enumerate(rows):
        if index == 1:
            page.append(text(50, baseline, "Europe"))
        page += [text(50 + 100 * x, 106 + 14 * index, cell) for x, cell in enumerate(row) if cell]
    europe = [f"| Europe | {n + 1} | ${n}0 |" for n in range(count)]
    assert body(page).splitlines()[2:] == [*europe, "| Asia | 9 | $7 |"]


def test_a_cell_centred_under_two_columns_needs_no_lines():
    rows = [
        [(50, "Plan"), (150, "2025"), (250, "2026"), (350, "2027")],
        [(50, "Seats"), (150, "1000"), (250, "2000"), (350, "3000")],
        [(50, "Calls"), (200, "5000"), (350, "9000")],
    ]
    page = [text(x, 100 + 20 * index, words) for index, row in enumerate(rows) for x, words in row]
    assert body(page).endswith("| Seats | 1000 | 2000 | 3000 |\n| Calls | 5000 | 5000 | 9000 |")


def test_a_new_table_on_the_next_page_needs_no_bold_header():
    tables = [[["Plan", "Seats"], ["Basic", "3"]], [["Country", "Days"], ["Spain", "4"]]]
    assert "| Basic | 3 |\n\n| Country | Days |\n| ---" in body(
        *([table(t, has_header=False)] for t in tables)
    )


def test_dots_that_lead_to_a_price_part_two_columns():
    prices = lines(50, 100, f"Screen{'.' * 60}$129", f"Battery{'.' * 60}$59")
    hours = [
        text(50, 135, "Hours", size=12, font="Bold"),
        table([["Day", "Open"], ["Monday", "9"]], top=140, look="bare"),
    ]
    assert body([prices, *hours]).startswith(
        "|  |  |\n| --- | --- |\n| Screen | $129 |\n| Battery | $59 |\n\n# Hours\n"
    )


def test_what_only_a_header_or_footer_says_is_kept():
    pages = [
        [
            text(50, 40, product),
            text(500, 40, f"Page {number}"),
            text(50, 100, f"Covered for {number + 1} years."),
            text(50, 770, f"Prices exclude VAT | Page {number} of 2"),
        ]
        for number, product in enumerate(["Kettle", "Toaster"], start=1)
    ]
    expected = ["Kettle", "Covered for 2 years.", "Toaster", "Covered for 3 years.", "Prices exclude VAT"]
    assert body(*pages).split("\n\n") == expected


def row(y, *cells, **options):
    """Each cell is where it starts, and its words."""
    return "\n".join(text(x, y, words, **options) for x, words in cells)


def test_a_rule_that_stops_short_leaves_a_cell_open_to_the_next_row():
    rows = [
        ["Region", "Service", "Fee"],
        ["Europe", "Post", "$4"],
        ["", "Express", "$9"],
        ["Asia", "Post", "$7"],
    ]
    rules = [line(50, 125, 350, 125), line(150, 155, 350, 155), line(50, 185, 350, 185)]
    assert "| Europe | Express | $9 |\n| Asia |" in body([table(rows, look="bare"), *rules])


def test_an_underline_does_not_end_a_row():
    page = [
        row(100, (50, "Fault"), (150, "Cure"), font="Bold"),
        row(125, (50, "E1"), (150, "Send us the form for repairs")),
        line(150, 126, 272, 126),
        text(150, 137, "by post"),
        row(162, (50, "E2"), (150, "Wait")),
    ]
    assert "| E1 | Send us the form for repairs by post |" in body(page)


def test_a_label_may_wrap_before_its_figures():
    page = [
        row(100, (50, "Item"), (200, "Fee"), font="Bold"),
        row(112, (50, "Delivery to any address"), (200, "$4")),
        text(50, 124, "Repair of a cracked"),
        row(136, (50, "screen"), (200, "$90")),
    ]
    assert body(page).endswith("| Delivery to any address | $4 |\n| Repair of a cracked screen | $90 |")


def test_a_heading_between_two_columns_heads_both():
    page = [
        row(100, (50, "Plan"), (200, "Price"), (350, "Seats"), font="Bold"),
        row(120, (150, "EUR"), (250, "USD"), font="Bold"),
        row(140, (50, "Basic"), (150, "9.00"), (250, "9.90"), (350, "3")),
        row(160, (50, "Team"), (150, "19.00"), (250, "21.00"), (350, "50")),
    ]
    assert body(page).startswith("| Plan | Price / EUR | Price / USD | Seats |\n")


def test_rows_between_vertical_lines_alone_stay_apart():
    posts = [box(x, 100, x + 100, 220) for x in (50, 150, 250)]
    assert body([table(PLANS, look="bare"), *posts]) == HEADER + ROWS


def test_drawn_bullets_make_a_list():
    dots = [box(50, y, 54, y + 4, grey=0) for y in (95, 107)]
    assert body([*dots, lines(60, 100, "Mail", "Phone")]) == "- Mail\n- Phone"


def test_words_that_only_gaps_part_are_no_table():
    drawn = [
        f"BT /Plain 10 Tf 50 {y} Td [(Plan) -400 (seats) -400 ({n})] TJ ET" for n, y in ((3, 700), (5, 670))
    ]
    assert body(drawn) == "Plan seats 3\n\nPlan seats 5"


def test_a_value_at_the_foot_of_a_tall_row_does_not_reach_the_next():
    page = [
        row(100, (50, "Feature"), (150, "Basic"), (250, "Team"), font="Bold"),
        lines(50, 114, "Phone support at", "the weekend"),
        text(250, 126, "Yes"),
        row(140, (50, "Seats"), (150, "3")),
    ]
    assert body(page).endswith("| Phone support at the weekend |  | Yes |\n| Seats | 3 |  |")
