import pytest

from knowledge.codes import codes_of
from tests.knowledge.ranked import ALL, HIGH, document

CLEAR = 0.1
STORY = "My files have stopped syncing and the tray icon has been grey since this morning. "
SHELF = [
    *ALL,
    *(
        document(f"pd{n}", f"Error PD-{n}", f"PD-{n} means that part {n % 9} is worn.")
        for n in (7300, 7301, 7310)
    ),
    document("hex5", "Access is refused", "The installer ends with 0x80070005. Run it as an administrator."),
    document("hex2", "A file is missing", "The installer ends with 0x80070002. Download it again."),
    document("e42", "The drum is blocked", "If the panel reads E42, clear the drum."),
    document("ink", "Inkwell 4250 set-up", "Load the tray."),
    document("e4", "Error E4", "Open the tap."),
    document("cert", "Untrusted certificates", "Install the root if you see ERR\\_CERT\\_INVALID."),
    document("space", "No room", "ENOSPC means that the disk is full."),
    document("msi", "Setup rolls back", "Error **1603** means that an older copy is there."),
    document("device", "The driver has stopped", "Device Manager gives code 43."),
    document("listed", "Exit codes", "| Number | Cause |\n|---|---|\n| 17 | Locked |\n| 2755 | No share |"),
    document("gateway", "We are deploying", "A 502 Bad Gateway page goes away in a minute."),
    document("grant", "A view is missing", "Grant select on it if you see DBX-00942."),
    document("stop", "A blue screen", "0x0000007B means that the disk was not found."),
    document("seat", "No seat is free", "LIC.204 means that all are taken."),
    document("drum", "QL-L2350DW drum", "Reset the counter."),
    *(document(f"zm{n}", f"QH-1000ZM{n} buttons", "Hold the left one.") for n in (4, 5)),
    *(document(f"f8e{n}", f"Valve {n}", f"If it shows F8 E{n}, replace it.") for n in (1, 2)),
    *(document(name, f"Set up the {name}", "Plug it in.") for name in ("XR-500", "XR-500S", "XR-5000")),
    *(document(f"phone{n}", f"Pair an iPhone {n}", "Hold the button.") for n in (14, 15)),
    *(
        document(n, f"Export a report in version {n}", "Choose Share.")
        for n in ("2.4", "4.20", "14.2", "4.2")
    ),
]


def assert_leads(hits, key):
    assert hits[0].key == key
    assert hits[0].confidence >= HIGH
    assert all(hits[0].score - other.score >= CLEAR for other in hits[1:])


@pytest.mark.parametrize(
    ("said", "key"),
    [
        *((f"Then came {code}.", "pd7301") for code in ("PD-7301", "pd7301", "PD 7301", "pd 7301")),
        *((f"Then came {code}.", "pd7301") for code in ("PD\u20117301", "PD\u20137301", "error 7301")),
        ("同期するとＰＤ－７３０１が表示されます", "pd7301"),
        ("See https://example.com/errors/PD-7301?from=app", "pd7301"),
        ("In that case PD-7301 appears.", "pd7301"),
        ("It shows 7301.", "pd7301"),
        ("Mine is the Inkwell 4250.", "ink"),
        ("A PD-7301-related stop.", "pd7301"),
        *(
            (f"Then came {code}.", "pd7301")
            for code in ("errorPD-7301", "PD-7301-B", "E-PD-7301", "error7301")
        ),
        *((f"Mine is the {name}.", "zm5") for name in ("QH-1000 ZM5", "qh 1000 zm5", "1000ZM5")),
        *((f"Mine is the {name}.", "drum") for name in ("QL L2350DW", "L2350DW")),
        *((f"It shows {code}.", "f8e2") for code in ("F8 E2", "F8E2", "F8-E2")),
        *(
            (said, "gateway")
            for said in ("I get a 502.", "It returns 502 when I save.", "Lots of 502 errors.")
        ),
        *((f"Then came {code}.", "stop") for code in ("0x7B", "error 0000007B")),
        ("Then came DBX-942.", "grant"),
        ("Then came E04.", "e4"),
        *((f"Then came {code}.", "seat") for code in ("LIC.204", "lic204")),
        ("Then came 80070005.", "hex5"),
        ("It failed with 1603.", "msi"),
        ("(0X80070005)", "hex5"),
        ("There is an e42 on it.", "e42"),
        ("There is an E4 on it.", "e4"),
        ("net::ERR_CERT_INVALID", "cert"),
        ("write: ENOSPC", "space"),
        ("I get error 1603.", "msi"),
        ("I get a 1603 error.", "msi"),
        ("エラー1603が出ます", "msi"),
        ("Error code: 43", "device"),
        ("It ends with exit code 17.", "listed"),
        ("Mine is the XR-500.", "XR-500"),
        ("Mine is the xr500s.", "XR-500S"),
        ("My XR-500 has E42 on it, error E42.", "e42"),
    ],
)
def test_a_code_brings_its_article_first_however_long_the_ticket(rank, said, key):
    assert_leads(rank(SHELF, STORY * 30 + said), key)


@pytest.mark.parametrize(
    ("query", "key"),
    [
        *((f"How do I export a report in {n}?", "4.2") for n in ("4.2", "v4.2", "4.2.1", "version 4.2.0")),
        *((f"How do I export a report in {n}?", n) for n in ("2.4", "4.20", "14.2")),
        ("How do I pair my iphone 15?", "phone15"),
        ("How do I pair my iPhone14?", "phone14"),
        (STORY * 30 + "How do I export a report in 4.2?", "4.2"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_version_or_a_name_chooses_among_articles_on_the_subject(rank, query, key):
    best, *others = rank(SHELF, query)
    assert best.key == key
    assert all(best.confidence > 4 * other.confidence and best.score > other.score for other in others)


@pytest.mark.parametrize(
    "aside",
    [
        "I am on 4.2.",
        "I have an iPhone 15.",
        "It is order 1603.",
        "Order number: PD-7301.",
        "I paid $4.20.",
        "I have 1603 files.",
        "My zip code is 1603.",
        "It began on 4.2.2026.",
        "I tried 43 times.",
        "I got 502 points.",
        "My card ends with 1603.",
        "I get 1603 of them.",
        "It shows 502 contacts.",
        "I live at 1603 Elm Road.",
    ],
)
def test_a_number_said_in_passing_brings_no_article_first(rank, aside):
    assert_leads(rank(SHELF, f"{aside} I forgot my password and cannot reset it."), "password")


@pytest.mark.parametrize(
    "query",
    ["Error PD-7399", "Set up the XR-50", "Export a report in version 5.1", "It ends with 0x80070057"],
)
def test_an_article_on_another_code_is_not_confident(rank, query):
    one_of_each = [each for each in SHELF if each.key in ("pd7301", "XR-500", "4.2", "hex5")]
    assert all(hit.confidence <= 0.5 for hit in rank(one_of_each, query))


def test_articles_that_share_a_code_lead_and_the_words_order_them(rank):
    shared = [
        document(what, f"{what} fails", f"{what} can end in QT-88.") for what in ("Printing", "Scanning")
    ]
    hits = rank([*SHELF, *shared], STORY + "Scanning gives QT-88.")
    assert [hit.key for hit in hits[:2]] == ["Scanning", "Printing"]


def test_the_article_about_a_code_leads_one_that_mentions_it(rank):
    mention = document("mention", "Syncing has stopped", STORY + "This is not PD-7301.")
    assert_leads(rank([*SHELF, mention], STORY + "I see PD-7301."), "pd7301")


def test_an_article_that_mentions_the_code_comes_next(rank):
    mention = document("mention", "Printing", "Old printers can give PD-7301 too.")
    assert [hit.key for hit in rank([*SHELF, mention], STORY + "I see PD-7301.")[:2]] == ["pd7301", "mention"]


def test_a_version_in_the_body_chooses_between_two_articles(rank):
    old = document("old", "Share a folder", "In version 1.9, choose File to share a folder.")
    new = document("new", "Share a folder by link", "In version 7.3, choose Link to share a folder.")
    assert rank([*ALL, old, new], "How do I share a folder in 7.3?")[0].key == "new"


@pytest.mark.parametrize("piece", ["a.", "1.", "-", "A_", "error 1, ", "E", " "])
def test_a_long_run_holds_no_model_number(piece):
    assert all(code.key == "1" for code in codes_of(piece * 20_000))


def test_a_code_alone_makes_its_article_confident(rank):
    assert_leads(rank(SHELF, "DBX-942"), "grant")


def test_an_article_titled_with_another_code_falls_behind_a_general_one(rank):
    general = document("general", "Printing stops with an error", "Restart the printer and the computer.")
    other = document("other", "Printing stops with error QT-88", "Restart the printer.")
    assert rank([*ALL, general, other], "Printing stops with error QT-99")[0].key == "general"


def test_a_model_that_many_articles_name_is_only_a_topic(rank):
    many = [document(part, f"Clean the {part} of an XR-500") for part in ("lid", "tray", "fan", "drum")]
    assert_leads(rank([*ALL, *many], "I forgot my password and cannot reset it. XR-500."), "password")


def test_a_short_code_gives_way_to_a_longer_one(rank):
    hits = rank(SHELF, "The driver has stopped: Device Manager gives code 43, after error 1603.")
    assert_leads(hits, "msi")


def test_a_code_in_a_log_decides_nothing_if_several_articles_only_mention_it(rank):
    mentions = [document(what, what, "The log may have QT-88.") for what in ("Printing", "Scanning")]
    assert_leads(rank([*ALL, *mentions], STORY + "QT-88 ZL-901 WB-377"), "paused")


def test_both_halves_of_a_code_outweigh_the_words(rank):
    assert_leads(rank(SHELF, "Should I replace valve 1? It shows F8 E2."), "f8e2")


def test_a_code_in_a_list_of_errors_leads_a_model_number(rank):
    listed = document("faults", "Fault list", "- QT-88: no flame\n- QT-89: no water")
    assert_leads(rank([*SHELF, listed], "I set up the XR-500 and saw QT-88."), "faults")
