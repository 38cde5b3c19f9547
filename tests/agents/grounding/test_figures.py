"""Which figures a source supports, however either is spelled."""

from datetime import UTC, datetime

import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.grounding.conversation import PromptMessage
from agents.grounding.evidence import Evidence

PLANS = """
| Plan | Seats | Price (€) | Storage in GB |
|---|---|---|---|
| Solo | 3 | 19 | 50 |
| Team | 8 | 49 | 200 |
"""
IBAN = "Pay to DE89 3704 0044 0532 0130 00 BIC COBADEFF."

# A source, the spellings that it supports, and those that it does not.
FIGURES = [
    (
        "The free plan has 2.5 GB, for 1,000 files.",
        "2,5 GB; 容量は2.5GBです; 容量は２．５ＧＢです; 1.000 Dateien; 最大1000ファイルで2.5GBまで",
        "25 GB; 容量は25GBです; 容量は2.5TBです; 2.000 Dateien",
    ),
    (
        "Wait two weeks or 3 months, until 5:30 pm.",
        "2週間または3か月お待ちください; 午後5時30分まで; 17時30分まで",
        "3週間または2か月お待ちください; 午前5時30分まで; 午後5時まで",
    ),
    ("It is €9.99 a month for 1.5 million rows.", "1か月あたり€9.99です; 1,5 Mio. Zeilen", "2,5 Mio. Zeilen"),
    ("Write to help@example.com.", "メールはhelp@example.comです", "メールはpay@example.comです"),
    (
        "Refunds are open for 14 days.",
        "fourteen days; two weeks; a 14-day window; 14 Tage; vierzehn Tagen; １４日間; 十四天;"
        " 14 jours; ١٤ days;"
        " **14** days; a fortnight; 14 dni; 14 дней; catorce días; 336 hours; fourteen (14) days",
        "60 days; 14 euros; 14 months; 14 Monaten; sixty days; sechzig Tage; 六十天; 14%; 14 seats; 1.4 days;"
        " within a month; one week; 1**4**0 days; &#54;0 days; 1\u200b4\u200b0 days;"
        " 14 месяцев; 7-14 days; _60 days_",
    ),
    (
        "It costs €1,200.50.",
        "1.200,50 euros; EUR 1200.5; 1 200,50 €; 1'200.50 EUR; 1200,50€",
        "$1,200.50; €1,200; €120,050; 200,50 €; €1,200.05; 1200.50 CHF",
    ),
    (
        "It is $19 a month.",
        "19 dollars; USD 19.00; US$19; nineteen dollars",
        "€19; £19; 19 cents; $1.9; $19k",
    ),
    ("Up to 1,500,000 rows.", "1.5 million rows; 1 500 000 rows; 1500000", "15 million rows; 500 rows"),
    ("Save 20%.", "20 percent; twenty per cent; 20 %; 20 Prozent", "25%; 20 euros; 2%"),
    ("Update to version 4.2.", "v4.2; V4.2.0; 4.2.x", "4.20; 2.4; 4.2.1; version 42; version 4; v4.3"),
    (
        "Apply 8.5.5.11 or V7.0 Fix Pack 9. See CVSS v3.",
        "8.5.5.11 on 8.5; version 7; 7.0 FP9; fix pack 11 (8.5.5.11); 7.0.0.9",
        "8.5.5.1; 8.5.5; fix pack 3; FP8; fix pack 7; 7.0.0.8; 7.0.9; V9.0",
    ),
    (
        "APAR IV60733 fixes SQL0206N, CVE-2015-4000 and CVE-2014-8917 with SHA256 on TLSv1.2 in DB2.",
        "iv60733; SQL0206; SHA-256; TLS 1.2; CVE-2014-8917; turn on 2FA; use IPv6",
        "IV60734; IT60733; SQL0207N; CVE-2014-4000; SHA-512; TLSv1.3; DB3; error E4",
    ),
    (IBAN, "DE89370400440532013000; DE89 370400440532013000", "DE89 3704 0044 0532 0130 01; DE89 3704 0044"),
    (
        "Call +49 (0)30 1234 5678.",
        "+49 30 12345678; 030 / 123 456 78; 0049-30-1234-5678; (030) 12345678",
        "+49 30 1234 5679; +44 30 1234 5678; 030 5678 1234; +49 30 1234",
    ),
    ("Call 1-800-555-0199.", "(800) 555-0199; +1 800 555 0199; 800.555.0199", "1-800-555-0198"),
    ("Write to help@example.org.", "Help@example.org", "refunds@example.org; help2@example.org"),
    (
        "Allow 10.0.4.17:8443 and fe80::1a.",
        "port 8443 of 10.0.4.17; FE80::1A",
        "10.0.4.71; port 443; fe80::1b",
    ),
    (
        "Post it to 12 Baker Street, NW1 6XE, or Hauptstraße 5, 10115 Berlin.",
        "12 Baker St; NW16XE; Hauptstr. 5; 10115 Berlin",
        "21 Baker Street; 12 Oxford Street; NW1 6XF; Hauptstraße 12; Bahnhofstraße 5; 10117 Berlin",
    ),
    (
        "Support ends on 30 April 2031.",
        "April 30, 2031; 2031-04-30; 30.04.2031; 4/30/2031; 30. April; 30 de abril de 2031; 2031年4月30日;"
        " in April 2031; the 30th of Apr; in 2031; 30 kwietnia",
        "30 May 2031; 29 April; 30 April 2032; 30 days; May 2031; 30 avril 2030",
    ),
    (
        "We are open 09:00-17:30.",
        "9 am to 5:30 pm; 9 Uhr; 17h30; 17.30 Uhr; 9 to 5:30 p.m.",
        "9 pm; 17:00; 5:30 am; 9 days; 8 Uhr",
    ),
    (
        "Files may be 2 GB. Set -Xmx512m.",
        "2GB; 2048 MB; 2 gigabytes; 512 MB; -Xmx512m",
        "2 MB; 2 TB; -Xmx256m",
    ),
    (
        "It takes 3-5 business days.",
        "3 to 5 days; three to five working days",
        "3-6 days; 2 to 5 days; 5 weeks",
    ),
    ("The timeout is in seconds. The default is 300.", "300 seconds; 5 minutes; timeout=300", "300 minutes"),
    (PLANS, "€19; 49 euros; 200 GB; 3 seats; eight seats", "$19; €50; 19 GB; 50 seats; five seats; €3"),
    (
        "1. Open it.\n2. Wait.\n\nStep 3: close it.",
        "4. Open it.; In step 7, wait; There are two ways; one moment; (5) Close it",
        "Wait 2 minutes; You get 3 tries; Install version 1",
    ),
    (
        "It costs ~~19 euros~~ 15 euros.",
        "15 euros; ~~19 euros~~ 15 euros; 15 euros, down from €19",
        "It costs 19 euros; ~~29 euros~~",
    ),
    (
        "Version 8 came on 2015 April 30. It uses port 80 and port 443 on 64bit systems.",
        "Open two ports; Both of the two versions; 64-bit; 30 April 2015; Save it as UTF-8; Option 2: wait;"
        " Switch to a monthly plan; Wait a minute or two",
        "port 8; 32-bit; Choose option 2",
    ),
    ("Ouvert de 9h à 18h.", "9 am to 6 pm; 18:00", "7 pm"),
    ("Calls cost 9p. Hold it for 30 seconds.", "£0.09; 9 pence; half a minute", "£0.90; €0.09; half an hour"),
    ("Wait 14¹ days, or see https://example.org/7/kb2165.", "14 days; KB2165", "141 days; 7 tries"),
]


def cases(column):
    return [(row[0], each.strip()) for row in FIGURES for each in row[column].split("; ")]


@pytest.mark.parametrize(("source", "reply"), cases(1))
def test_another_spelling_is_supported(source, reply):
    assert Evidence(trusted=[source]).unsupported_figures(reply) == []


@pytest.mark.parametrize(("source", "reply"), cases(2))
def test_another_figure_is_not(source, reply):
    assert Evidence(trusted=[source]).unsupported_figures(reply)


@pytest.mark.parametrize(
    ("source", "reply", "right", "wrong"),
    [
        ("See https://a.example/get?id=patch_2.2.1-28&all=1", "Install `patch_2.2.1-{}`.", "28", "29"),
        ("Hotfix 0004, for 3.1.1.2, is out.", "Get hotfix 0004 ({} only).", "3.1.1.2", "3.1.1.3"),
        ("The default is22 for SSH.", "Use {} for SSH.", "22", "23"),
        ("Set retry=20000.", "Your 20000 is in milliseconds, so {} seconds.", "20", "200"),
        ("It has 2 sockets and 6 cores.", "2 sockets with 6 cores each is {} cores.", "12", "14"),
        (
            'Add rows="3" wrap="100". It wraps at 100 letters.',
            'rows="3" wrap="100" is {} letters.',
            "100",
            "103",
        ),
    ],
)
def test_technical_figures(source, reply, right, wrong):
    assert Evidence(trusted=[source]).unsupported_figures(reply.format(right)) == []
    assert Evidence(trusted=[source]).unsupported_figures(reply.format(wrong))


PRICES = (
    "A seat is 15 euros a month. Setup is 10 euros. VAT is 20%. Refunds take 14 days, or 3 business days."
)
PRICES += " Other plans cost 25 euros, 40 euros and 70 euros, and run for 6 months or 30 days."


@pytest.mark.parametrize(
    ("reply", "right", "wrong"),
    [
        ("2 seats at 15 euros is {} euros.", "30", "35"),
        ("Two seats at €15 and €10 for setup come to €{}.", "40", "45"),
        ("Less the 10 euros for setup, you get {} euros back.", "110", "105"),
        ("A seat is 15 euros a month, or {} euros a year.", "180", "150"),
        ("15 euros with 20% VAT is {} euros.", "18", "19"),
        ("15 euros for 6 months is 90 euros, so {} euros with the 10 euros for setup.", "100", "95"),
        ("You paid on 2 March, so the 14 days run until {} March.", "16", "17"),
        ("You have 14 days, until {} June 2031.", "20", "21"),
        ("It takes 3 business days, so until {} June.", "11", "9"),
        ("From 2 March, 6 months take you to 2 {}.", "September", "August"),
    ],
)
def test_a_sum_or_a_date_is_recomputed(reply, right, wrong):
    written_at = datetime(2031, 6, 6, 12, tzinfo=UTC)
    said = [
        PromptMessage(
            "customer", "I have two seats, and paid 120 euros on 2 March.", is_new=True, at=written_at
        )
    ]
    evidence = Evidence(trusted=[PRICES], conversation=said)

    assert evidence.unsupported_figures(reply.format(right)) == []
    assert len(evidence.unsupported_figures(reply.format(wrong))) == 1


@pytest.mark.parametrize(
    ("quote", "words", "reply", "right", "wrong"),
    [
        ("A seat is €12 a month.", "We need 5 more seats.", "That would be €{}.", "60", "65"),
        ("Team is $29 a month.", "", "Team comes to ${} a year.", "348", "338"),
        ("Team is $240 a year.", "", "It is ${} a month.", "20", "24"),
        ("Solo is $9, and Team is $29.", "", "It costs ${} more.", "20", "25"),
        ("We keep a fee of 15%.", "I paid $200.", "You would get ${} back.", "170", "175"),
        ("It is €100 without 19% VAT.", "", "With VAT it is €{}.", "119", "121"),
        ("Orders over £50 ship free.", "My basket is £42.", "Add another £{}.", "8", "6"),
        ("Roaming is €0.25 a minute.", "I called for 40 minutes.", "The call cost €{}.", "10", "12"),
        ("Return it within 30 days.", "It came 10 days ago.", "You have {} days left.", "20", "25"),
        ("Return it within 30 days.", "It came on 24 May.", "You have {} days left.", "17", "19"),
        ("It is covered for 2 years.", "I bought it in March 2030.", "It ends in March {}.", "2032", "2033"),
        ("The trial lasts 5 days.", "", "It ends on {} June.", "11", "1"),
    ],
)
def test_a_result_alone_follows_from_the_quote_and_the_customers_words(
    monkeypatch, quote, words, reply, right, wrong
):
    monkeypatch.setattr(timezone, "now", lambda: datetime(2031, 6, 6, 12, tzinfo=UTC))
    evidence = Evidence(trusted=[quote], quotes=[quote], given=[words])

    assert evidence.unsupported_figures(reply.format(right)) == []
    assert len(evidence.unsupported_figures(reply.format(wrong))) == 1


def test_two_periods_of_a_quote_do_not_add_up_by_chance():
    quote = "Cancel within 14 days, and you are paid within 7 days."
    assert Evidence(trusted=[quote], quotes=[quote]).unsupported_figures("You get it back after 21 days.")


@pytest.mark.parametrize(
    "reply",
    ["It is 55 euros in all.", "You have 44 days.", "It is 30 euros.", "Plans cost €25, €40 and €65."],
)
def test_figures_do_not_add_up_by_chance(reply):
    assert Evidence(trusted=[PRICES]).unsupported_figures(reply)


@pytest.mark.parametrize(
    ("result", "right", "wrong"),
    [
        ({"charges": [{"amount": 1950, "currency": "usd"}]}, "1 charge of $19.50", "€19.50"),
        ({"balance": 42.5}, "€42.50", "42.5 days"),
        ({"usedGb": 48, "seats": 5}, "48 GB on 5 seats", "5 GB"),
        ({"used_gb": 17.5, "limit_gb": 20}, "2.5 GB left", "3.5 GB left"),
        ({"due": [{"total": 49.5}, {"total": 12}, {"total": 3}]}, "You owe $64.50", "You owe $65.50"),
        ({"exp_month": 3, "exp_year": 2041}, "03/2041, or March 2041", "04/2041"),
        ({"days_left": 7}, "one week", "7 months"),
        ({"created": 1_940_000_000}, "23 June 2031", "25 June 2031"),
        ({"renews": "2031-02-03T10:15:00Z"}, "3 February at 10:15", "2 March"),
    ],
)
def test_a_look_up_gives_its_numbers_their_units(result, right, wrong):
    evidence = Evidence(lookups=[result])
    assert (evidence.unsupported_figures(right), bool(evidence.unsupported_figures(wrong))) == ([], True)


def test_people_are_a_source_and_the_ai_is_not_even_when_quoted():
    said = [
        PromptMessage("customer", "I paid 49 euros.", is_new=False),
        PromptMessage("ai", "You have 60 days.", is_new=False),
        PromptMessage("staff", "We will add 5 GB.", is_new=False),
        PromptMessage("customer", "Really?\n> You have 60 days.", is_new=True),
    ]
    assert Evidence(conversation=said).unsupported_figures("49 euros, 5 GB and 60 days") == ["60 days"]


PIECES = [
    *"0123456789 .,:-/+()€%\n|v½十",
    "00",
    " days",
    " May ",
    "one ",
    " hundred",
    " to ",
    "pm",
    "k",
    "9" * 40,
]
ANY_TEXT = st.lists(st.sampled_from(PIECES)).map("".join) | st.text()


@settings(derandomize=True, max_examples=300, database=None, deadline=None)
@given(ANY_TEXT, ANY_TEXT)
def test_any_text_can_be_checked(source, reply):
    evidence = Evidence(trusted=[source], given=[source], lookups=[{source: reply}])
    assert isinstance(evidence.unsupported_figures(source + reply), list)
