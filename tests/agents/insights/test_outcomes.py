"""Outcomes, hand-off reasons and satisfaction, against histories whose figures were worked out by hand."""

from agents.runner.kill_switch import set_kill_switch
from tests.agents.drafting import set_mode
from tests.agents.driving import proposal, reopen, work
from tests.agents.insights.history import falls_silent, opened_at, rate
from tests.factories import ProductFactory, TicketFactory
from tickets import actions
from tickets.models import IssueOffer

UNSURE = proposal(confidence=0.1)


def test_each_ticket_is_in_exactly_one_outcome(desk, insights, sync):
    confirmed = desk.says(desk.diagnosed(), "fixed")  # before there is a check to prove it
    desk.team(actions.resolve, confirmed)
    sync.add_check()
    verified = [desk.fixes(desk.diagnosed()) for _ in range(3)]
    desk.team(actions.close, verified[1])
    reopen(verified[2], "Thank you!")
    desk.team(actions.dismiss_thanks, verified[2])
    desk.says(desk.fixes(desk.diagnosed()), "not_helped")
    closed = desk.customer(actions.end_as_customer, desk.diagnosed())
    falls_silent(desk.diagnosed())
    solved_by_staff = desk.customer(actions.mark_solved, desk.answers(desk.diagnosed(UNSURE)))
    falls_silent(desk.answers(desk.diagnosed(UNSURE)))
    desk.customer(actions.request_person, desk.diagnosed())
    desk.team(actions.take, desk.diagnosed())
    issue, linked = desk.team(actions.publish, desk.for_a_caller(), title="An outage"), desk.diagnosed()
    IssueOffer.objects.update_or_create(ticket=linked, defaults={"issue": issue})
    actions.accept_issue(ticket=linked, actor=linked.requester, issue_id=issue.pk)
    desk.diagnosed()
    for ticket, score in [
        *[(verified[0], "bad"), (verified[0], "good"), (verified[1], "good"), (verified[2], "bad")],
        *[(closed, "bad"), (solved_by_staff, "good")],
    ]:
        rate(ticket, score)

    page = insights()

    assert page.table("Outcomes") == {
        "Verified": ["3", "21%"],
        "Recovered": ["0", "0%"],
        "Answered": ["0", "0%"],
        "Customer-confirmed": ["0", "0%"],
        "Nothing wrong": ["0", "0%"],
        "Withdrawn": ["1", "7%"],
        "Silent": ["1", "7%"],
        "Sent for review": ["1", "7%"],
        "Handed off": ["4", "29%"],
        "Reopened": ["1", "7%"],
        "Linked to a known issue": ["1", "7%"],
        "Still with the AI": ["1", "7%"],
        "Never with the AI": ["1", "7%"],
        "In all": ["14"],
    }
    assert list(page.table("Outcomes by the day").values())[-1] == ["14", *"311141111"]
    assert "no longer counted as one: 1." in page.text
    assert "counted by how they got there: 1." in page.text
    assert page.headline("Tickets opened") == "14 The AI had 13"
    assert page.headline("Verified fixes") == "23% 3 of the 13 that the AI had"
    # Staff had one of the verified tickets, to dismiss its thanks.
    assert page.headline("Ended with no staff") == "31% 2 on proof, 1 on the customer's word, 1 in silence"
    assert list(page.table("Hand-off reasons").items()) == [
        ("Low confidence", ["2", "50%"]),
        ("Customer asked for a person", ["1", "25%"]),
        ("Taken over by staff", ["1", "25%"]),
        ("In all", ["4"]),
    ]
    assert page.headline("Rated good") == "60% 3 of 5 ratings"
    assert "Rated: 5 of 14;" in page.text
    assert page.table("Satisfaction") == {
        "Verified": ["2 of 3", "67%"],
        "Withdrawn": ["0 of 1", "0%"],
        "Handed off": ["1 of 1", "100%"],
    }
    # 13 first diagnoses and 6 replies read, at $0.0028 each: $0.0532.
    assert "divided by the 3 verified: $0.0177 a verified fix" in page.text


def test_the_ai_gets_no_credit_for_what_did_not_stand(desk, insights, sync):
    sync.add_check()
    twice = desk.fixes(desk.diagnosed())
    reopen(twice, "It is broken again.")
    reopen(desk.team(actions.resolve, twice), "Thank you!")
    desk.team(actions.dismiss_thanks, twice)
    desk.answers(desk.fixes(desk.diagnosed()), "That was not the whole fix.")
    desk.answers(desk.customer(actions.end_as_customer, desk.diagnosed()), "One more thing.")

    page = insights()

    assert page.counts("Outcomes") == {"Reopened": 1, "Handed off": 2, "In all": 3}
    assert page.counts("Hand-off reasons") == {"Taken over by staff": 2, "In all": 2}


def test_a_ticket_that_was_handed_back_counts_once_by_its_last_session(desk, insights):
    for _ in range(2):
        ticket = desk.team(actions.hand_back, desk.diagnosed(UNSURE))
        desk.claude.script(proposal())
        work()
    desk.customer(actions.request_person, ticket)

    page = insights()

    assert page.counts("Outcomes") == {"Still with the AI": 1, "Handed off": 1, "In all": 2}
    assert page.counts("Hand-off reasons") == {"Customer asked for a person": 1, "In all": 1}


def test_a_stopped_ai_hands_off_only_the_tickets_that_it_had(
    desk, insights, product, django_capture_on_commit_callbacks
):
    desk.diagnosed()
    set_mode(product, "draft")
    desk.diagnosed()
    set_mode(product, "off")
    desk.customer(actions.mark_solved, TicketFactory(product=product))
    set_mode(product, "live")
    with django_capture_on_commit_callbacks(execute=True):
        set_kill_switch(on=True, reason="", by="a test")
    TicketFactory(product=product)

    page = insights()

    assert page.counts("Outcomes") == {"Handed off": 1, "Never with the AI": 3, "In all": 4}
    assert page.counts("Hand-off reasons") == {"Kill switch": 1, "In all": 1}


def test_days_run_from_midnight_to_midnight_in_the_installations_zone(insights, product, settings):
    settings.TIME_ZONE = "America/New_York"  # five hours behind UTC until 8 March 2026, and then four
    for moment in [
        *["2026-03-07T04:59:59.999999Z", "2026-03-07T05:00Z", "2026-03-08T04:59Z"],
        *["2026-03-09T03:59Z", "2026-03-09T04:00Z", "2026-03-10T03:59:59.999999Z", "2026-03-10T04:00Z"],
        *["2026-04-01T03:59Z", "2026-04-01T04:00Z"],
    ]:
        opened_at(TicketFactory(product=product), moment)

    days = insights(since="2026-03-07", until="2026-03-09")
    weeks = insights(since="2026-03-07", until="2026-06-01")
    months = insights(since="2025-03-15", until="2026-04-01")

    assert days.counts("Outcomes by the day") == {"7 Mar 2026": 2, "8 Mar 2026": 1, "9 Mar 2026": 2}
    assert "7 March 2026 to 9 March 2026 (America/New_York)" in days.text
    assert weeks.counts("Outcomes by the week") == {"7 Mar 2026": 3, "9 Mar 2026": 3, "30 Mar 2026": 2}
    assert months.counts("Outcomes by the month") == {"1 Mar 2026": 8, "1 Apr 2026": 1}
    assert len(months.table("Outcomes by the month")) == 14


def test_products_are_counted_apart_and_drawn_to_scale(desk, insights, product):
    other = ProductFactory(name="<b>Mail</b>")  # it has no articles
    desk.for_a_caller()
    for _ in range(2):
        TicketFactory(product=other)
    work()
    desk.for_a_caller(product=other)

    page = insights()

    assert list(page.table("Outcomes by product").items()) == [
        ("<b>Mail</b>", ["3", "2", "1"]),
        ("Sync", ["1", "0", "1"]),
    ]
    bar = page.section("Outcomes by product").svg.select("rect")
    assert [(piece["x"], piece["width"]) for piece in bar] == [("0.00%", "66.67%"), ("66.67%", "33.33%")]
    chart = page.section("Outcomes by the day")
    assert [mark.string for mark in chart.select(".scale span")] == ["4", "2", "0"]
    assert [(piece["y"], piece["height"]) for piece in chart.select("g")[29].select("rect")] == [
        ("0.00", "50.00"),
        ("50.00", "50.00"),
    ]
    assert insights(product=product.pk).counts("Outcomes") == {"Never with the AI": 1, "In all": 1}
    assert insights(product=product.pk).headline("Verified fixes") == "– The AI had no ticket"
    assert insights(product=other.pk).counts("Hand-off") == {"No articles for this product": 2, "In all": 2}
