"""Waits, costs, runbooks, drafts and Ask, against histories whose figures were worked out by hand."""

from datetime import timedelta

from django.utils import timezone

from agents.chats import actions as chats
from agents.chats.ask import one_shots
from agents.diagnosis.drafts import actions as drafts
from agents.evaluation.playground import actions as playground
from agents.models import ModelCall
from policies.models import ModelPrice, ModelSettings
from tests.agents.chats.chatting import CITED, DRAFTING, QUESTION, SOLVE, confirm, resume, start, worked
from tests.agents.drafting import set_mode, suggestion_of
from tests.agents.driving import proposal, work
from tests.agents.fixing import STEPS, wait_for_the_second_try
from tests.agents.insights.history import falls_silent, words
from tests.factories import ArticleFactory, ProductFactory, TicketFactory, UserFactory
from tests.scripted_api import message
from tickets import actions

UNSURE = proposal(confidence=0.1)


def after(ticket, role, **wait):
    ticket.messages.filter(author_role=role, internal=False).update(
        created_at=ticket.created_at + timedelta(**wait)
    )
    return ticket


def use_model(name):
    options = ModelSettings.current()
    options.model = name
    options.save()


def test_time_to_first_answer(desk, insights, product):
    for seconds in (40, 4, 9):
        ticket = after(desk.diagnosed(), "ai", seconds=seconds)
    after(desk.answers(ticket), "staff", hours=9)  # not its first answer
    for minutes in (1, 2, 3, 4, 5, 8, 20, 30, 90):
        after(desk.answers(desk.for_a_caller()), "staff", minutes=minutes)
    handed_off = desk.team(
        actions.add_note, desk.diagnosed(UNSURE), body="Neither a notice nor a note counts."
    )
    after(desk.answers(handed_off), "staff", days=3)
    desk.diagnosed(UNSURE)
    other = after(desk.answers(desk.for_a_caller(product=ProductFactory())), "staff", days=2, hours=5)

    page = insights(product=product.pk)

    assert page.table("Time to first") == {
        "AI": ["3", "9 s", "40 s"],
        "Staff": ["10", "6 min 30 s", "1 h 30 min"],
    }
    assert "in neither time: 1." in page.text
    assert insights(product=other.product_id).table("Time to first") == {"Staff": ["1", "2 d 5 h", "2 d 5 h"]}
    assert insights().table("Time to first")["Staff"] == ["11", "8 min", "2 d 5 h"]


def test_tokens_and_cost_a_ticket(desk, insights, product, customer, admin):
    cached = {"cache_creation_input_tokens": 4000, "cache_read_input_tokens": 50_000}
    ticket = desk.diagnosed(message(proposal(), input_tokens=10_000, output_tokens=2000, **cached))  # $0.06
    desk.says(ticket, "unclear")  # $0.0028, like each call below: 900 in and 100 out
    desk.diagnosed(message("", stop_reason="refusal"))
    desk.claude.script(proposal(), proposal(), SOLVE)
    desk.team(drafts.request, desk.for_a_caller())
    work()
    desk.for_a_caller()
    playground.try_ticket(actor=admin, product=product, category=None, text=QUESTION, signed_in=True)
    work()
    start(customer, product)

    page = insights()

    assert ModelCall.objects.count() == 6
    assert page.table("Tokens and cost") == {
        "claude-sonnet-5-6": ["4", "12,700", "2,300", "4,000", "50,000", "$0.0684"],
        "In all": ["4", "12,700", "2,300", "4,000", "50,000", "$0.0684"],
    }
    assert page.headline("Cost a ticket") == "$0.0228 23,000 tokens a ticket"
    assert "Divided by the 3 that used tokens: $0.0228 a ticket." in page.text
    assert page.table("Ask", 2)["In all"] == ["1", "900", "100", "0", "0", "$0.0028"]


def test_a_model_with_no_price_is_named_until_it_has_one(desk, insights, signed_in, admin, settings):
    use_model("claude-opus-5-6")
    desk.diagnosed()
    assert insights().headline("Cost a ticket") == "No price 1,000 tokens a ticket"
    use_model("claude-sonnet-5-6")
    desk.diagnosed()
    settings.REASONER = "local"
    TicketFactory(product=desk.sync.product)
    work()

    page = insights()

    assert {model: cells[-1] for model, cells in page.table("Tokens and cost").items()} == {
        "claude-opus-5-6": "No price",
        "claude-sonnet-5-6": "$0.0028",
        "local": "No tokens",
        "In all": "At least $0.0028",
    }
    (link,) = page.html.select(".alert a")
    assert 'value="claude-opus-5-6"' in signed_in(admin).get(link["href"]).text
    price = {"model": "claude-opus-5-6", "input": 5, "output": 23, "cache_write": 0, "cache_read": 0}
    assert signed_in(admin).post(link["href"], price).status_code == 302
    assert insights().headline("Cost a ticket") == "$0.0048 1,000 tokens a ticket"  # (0.0068 + 0.0028) / 2
    assert ModelPrice.history.latest().history_user == admin
    for refused in (price, price | {"model": "another", "input": -1}):
        assert signed_in(admin).post(link["href"], refused).context["errors"]


def test_a_new_price_leaves_earlier_calls_what_they_cost(desk, insights):
    for _ in range(3):
        desk.diagnosed()
    for call, dollars in zip(ModelCall.objects.all()[1:], (10, 100), strict=True):
        rates = dict.fromkeys(["input", "output", "cache_write", "cache_read"], dollars)
        ModelPrice.objects.create(model=call.model, starts_at=call.created_at, **rates)

    assert insights().table("Tokens and cost")["In all"][-1] == "$0.1128"  # 0.0028 + 0.01 + 0.1
    ModelPrice.objects.filter(starts_at=None).delete()
    assert insights().table("Tokens and cost")["In all"][-1] == "At least $0.1100"


def test_where_a_runbook_loses_people(desk, insights, sync, product):
    sync.add_runbook()
    ArticleFactory(product=product, key="other")

    def at_resume():
        return desk.presses(desk.diagnosed(), "yes")

    desk.says(at_resume(), "fixed")  # before there is a check to prove it
    cited = [CITED[0] | {"article_key": "other"}]
    desk.says(at_resume(), "none", problem_number=1, problem_type="other", citations=cited)
    sync.add_check()
    desk.diagnosed()
    desk.customer(actions.request_person, desk.diagnosed())
    desk.fixes(at_resume())
    desk.customer(actions.end_as_customer, at_resume())
    falls_silent(at_resume())
    desk.says(desk.says(at_resume(), "not_helped"), "not_helped")
    desk.says(desk.presses(desk.diagnosed(), "no"), "done")
    wait_for_the_second_try()
    sync.add_relink()
    sync.add_runbook([{"id": "relink", "tool": "relink", "arguments": {"device": "primary"}}, STEPS[2]])
    desk.team(actions.take, desk.diagnosed(channel="mail"))  # its tool waits for a sign-in

    page = insights()

    # Reached; proven, recovered, customer ended it, silent, handed off, sent, other problem, here, went on.
    assert page.table("Where runbooks") == {
        "icon": [*"9000010017"],
        "resume": [*"6102100101"],
        "restart": [*"2000020000"],
    }
    assert page.table("Where runbooks", 1) == {"Before the first step": [*"1000010000"]}
    assert [words(each) for each in page.section("Where runbooks").select("summary")] == [
        "Not syncing Sync, version 1. 4 of 9 lost, most at restart.",
        "Not syncing Sync, version 2. 1 of 1 lost, most before the first step.",
    ]


def test_what_staff_did_with_drafts(desk, insights, product):
    set_mode(product, "draft")
    sent, also_sent, edited, discarded, unused, _pending = [desk.diagnosed() for _ in range(6)]
    desk.diagnosed(UNSURE)
    presses = {sent: drafts.send, also_sent: drafts.send, edited: drafts.edit, discarded: drafts.discard}
    for ticket, action in presses.items():
        desk.team(action, ticket, suggestion_id=suggestion_of(ticket).pk)
    desk.answers(edited)
    desk.answers(unused)

    page = insights()

    assert page.table("Drafts") == {
        "Sent as it was": ["2", "29%"],
        "Edited and sent": ["1", "14%"],
        "Discarded": ["1", "14%"],
        "Not used": ["1", "14%"],
        "Waiting for staff": ["1", "14%"],
        "No draft written": ["1", "14%"],
        "In all": ["7"],
    }
    assert page.counts("Outcomes") == {"Never with the AI": 7, "In all": 7}
    assert page.counts("Time to first") == {"Staff": 4}


def test_ask_is_counted_apart_from_tickets(desk, insights, product, customer):
    def ask(confidence):
        desk.claude.script({"citations": CITED, "confidence": confidence, "answer": "Choose Resume."})
        return worked(one_shots.ask(actor=UserFactory(), product=product, question=QUESTION))

    def chat(*outputs):
        desk.claude.script(*outputs)
        return start(customer, product)

    for confidence in (0.5, 0.1, 0.9, 0.9, 0.9):
        asked = ask(confidence)
    for _ in range(2):
        resume(chat(SOLVE), accept=True)
    chats.abort(chat=chat(SOLVE), actor=customer)
    chat(SOLVE)
    assert insights().counts("Ask", 1)["In all"] == 4  # with no ticket yet
    confirm(chat(*DRAFTING))
    chats.leave_for_a_ticket(
        chat=asked, actor=asked.customer, product=product, subject="Stopped", body="No sync", channel="portal"
    )
    one_shots.ask(actor=customer, product=product, question="And this?")

    page = insights()

    assert page.counts("Ask") == {
        "Answered from the articles": 2,
        "Answered, then a ticket was opened": 1,
        "No confident answer": 2,
        "Being answered": 1,
        "In all": 6,
    }
    assert page.counts("Ask", 1) == {
        "The customer accepted an answer": 2,
        "Filed as a ticket": 1,
        "Left, expired or stopped": 1,
        "Under way": 1,
        "In all": 5,
    }
    assert page.counts("Outcomes") == {"Still with the AI": 2, "In all": 2}


def test_every_section_keeps_to_the_product_and_period(desk, insights, sync, product, customer):
    sync.add_runbook()
    desk.claude.script(SOLVE)
    start(customer, product)
    desk.claude.script(proposal())
    desk.team(drafts.request, desk.team(actions.take, desk.diagnosed()))
    work()
    yesterday = timezone.localdate() - timedelta(days=1)
    elsewhere, earlier = desk.for_a_caller(product=ProductFactory()), desk.for_a_caller()
    earlier.created_at -= timedelta(days=2)
    earlier.save()

    empty = [
        *[
            "None of these tickets was handed off",
            "asked for no drafts",
            "None of these tickets called a model",
        ],
        *["None of these tickets walked", "Nobody used Ask"],
    ]
    assert [words for words in empty if words in insights().text] == []
    for page in (insights(product=elsewhere.product_id), insights(until=yesterday)):
        assert [words for words in empty if words in page.text] == empty
        assert not page.section("Time to first").table
