"""A figure that stands in the source, but for something else than the reply gives it for."""

import pytest

from agents.grounding.evidence import Evidence
from agents.grounding.wording import sentences

PLANS = """
| Plan | Price | Seats |
|---|---|---|
| Starter | $9 | 3 |
| Team | $29 | 10 |
| Business | $79 | 50 |
"""
TARIFFS = "| | Basic | Plus |\n|---|---|---|\n| Data | 5 GB | 20 GB |\n| Price | €10 | €18 |"
REFUNDS = "Monthly plans can be refunded within 14 days. Annual plans can be refunded within 60 days."
DELIVERY = "Standard delivery costs £3.99 and takes 5 days. Express delivery costs £7.99 and takes 2 days."
PHONES = "Sales: 020 7946 0001\nTechnical support: 020 7946 0002\nBilling: 020 7946 0003"
FEES = "A late payment costs €5. If the line has been blocked, reconnecting it costs €25."
FIRMWARE = (
    "You must install the 5.0.8 or later fix pack before you upgrade."
    " The appliance was first shipped with 5.0.6 on its disk."
)
SCORE = "Its severity score is 7.1.\n\nThe affected release is 7.5.0.0."
STATE = (
    "Print the report and scroll down past the disk list, then look near its end for:"
    " current volume state is 0 (short file names allowed everywhere).\n\nUnpack.\n\nTier 1."
)
FLAWS = (
    "An overflow in the parser can crash the server.\nBase score: 5.9\n\n"
    "A timing leak lets someone recover the private key.\nBase score: 5.3"
)
RANGES = "The crash began in 2.1.0. The crash is fixed in 2.1.7."


@pytest.mark.parametrize(
    ("source", "reply", "right", "wrong"),
    [
        (PLANS, "The Team plan is {} a month.", "$29", "$79"),
        (PLANS, "Starter comes with {} seats.", "3", "50"),
        (PLANS, "| Plan | Price |\n|---|---|\n| Team | {} |\n| Starter | $9 |", "$29", "$79"),
        (TARIFFS, "Plus gives you {} for €18.", "20 GB", "5 GB"),
        (TARIFFS, "Der Tarif Basic kostet {}.", "10 Euro", "18 Euro"),
        (REFUNDS, "Your monthly plan can be refunded within {}.", "two weeks", "60 days"),
        (DELIVERY, "Express delivery costs {}.", "£7.99", "£3.99"),
        (DELIVERY, "Standard delivery costs {} and takes 5 days.", "£3.99", "£7.99"),
        (DELIVERY, "Standard delivery takes {}.", "5 days", "2 days"),
        (PHONES, "Please call technical support on {}.", "020 7946 0002", "020 7946 0003"),
        (FEES, "Your line is blocked, and reconnecting costs {} per visit.", "€25", "€5"),
        (RANGES, "The crash began in 2.1.0.\n\nGood news: the fix is in {} lately.", "2.1.7", "2.1.0"),
        (SCORE, "Its severity score is {}.\n\nThe affected release is 7.5.0.0.", "7.1", "7.5"),
        (
            FLAWS,
            "A timing leak can reveal your private key, sadly enough. The base score is {}.",
            "5.3",
            "5.9",
        ),
        (STATE, "A current volume state of {} means you are fine.", "0", "1"),
    ],
)
def test_a_figure_from_the_wrong_place_is_refused(source, reply, right, wrong):
    evidence = Evidence(trusted=[source])
    assert evidence.unsupported_figures(reply.format(right)) == []
    assert evidence.unsupported_figures(reply.format(wrong)) == [wrong]


def test_the_quote_decides_a_free_wording():
    reply = "Download and install 5.0.6 or newer, then upgrade."
    refused = [Evidence(trusted=[FIRMWARE], quotes=[each]).faults(reply) for each in sentences(FIRMWARE)]
    assert "“You must install the 5.0.8 or later fix pack before you upgrade”" in refused[0][0]
    assert refused[1] == []


def test_a_synonym_is_no_mixup_beside_its_quote():
    source = "Monthly plans can be refunded within 14 days. For yearly subscriptions the period is 60 days."
    evidence = Evidence(trusted=[source], quotes=sentences(source)[1:])
    assert evidence.unsupported_figures("Your annual plan can be refunded within 60 days.") == []


@pytest.mark.parametrize(
    ("source", "reply"),
    [
        (PLANS, "Upgrade from Starter to get 10 seats."),
        (
            "In Ledger V8 the audit flag column of the system catalogue was used to check a table."
            "\nStarting from Ledger V9 this column is no longer used.",
            "Check the table. From Ledger V9 on,"
            " the audit flag column of the system catalogue is no longer used.",
        ),
        (PLANS, "Starter is too small for you. The next plan up has 10 seats."),
        (PLANS, "Starter and Team cost $9 and $29."),
        (PLANS, "Team, with its shared folders, is $29 and Business has more."),
        (PLANS, "**Team**\n- Price: $29\n- Seats: 10\n\n**Business**\n- Price: $79\n- Seats: 50"),
        (DELIVERY, "If you need it faster than standard delivery, it costs £7.99."),
        (REFUNDS, "Annual plans can be refunded within 60 days. So ask for the refund within 60 days."),
        (FEES, "A late payment costs €5. Pay it, and the line that it blocked is yours for €25."),
        (FEES, "A late payment costs €5 or €25, if the line is blocked."),
        (
            "Laptops have a warranty of 2 years. Batteries get 1 year.",
            "A laptop battery's warranty is 1 year.",
        ),
        (PLANS, "Starter has 3 seats. If Starter is too small, 10 seats are next."),
        (FEES, "For 5 bills, a late payment costs €25."),
    ],
)
def test_an_honest_reply_may_name_the_other_thing(source, reply):
    assert Evidence(trusted=[source], given=["I have 5 bills."]).unsupported_figures(reply) == []


def test_a_look_up_may_differ_from_the_article():
    evidence = Evidence(trusted=[PLANS], lookups=[{"plan": "Team", "price": "$9"}])
    assert evidence.unsupported_figures("The Team plan is $9 a month.") == []
