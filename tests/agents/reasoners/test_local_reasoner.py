import pytest

from agents.diagnosis.local import replies, topics
from agents.diagnosis.notices import DID_I_ANSWER, IS_IT_SOLVED, STILL_HAPPENING
from agents.grounding import keywords
from policies.models import ConfidencePolicy
from runbooks.authoring import read_steps
from tests.agents.driving import handed_off, reply, said_by_ai, session_of, work
from tests.agents.fixing import STEPS, steps_of
from tests.factories import ArticleFactory, TicketFactory


@pytest.fixture(autouse=True)
def _more_articles(request):
    if "ticket" in request.fixturenames or "article" in request.fixturenames:
        product = request.getfixturevalue("product")
        ArticleFactory(
            product=product, key="invoice", title="Find an invoice", body="Invoices are under Billing."
        )
        ArticleFactory(
            product=product, key="quota", title="Storage is full", body="Empty the bin to free storage."
        )


def test_it_quotes_the_article_and_never_resolves(ticket, article):
    work()
    assert article.body in said_by_ai(ticket)[0]
    assert session_of(ticket).diagnoses.get().model == "local"
    reply(ticket, "Done.")
    assert said_by_ai(ticket)[-1] == "Did that solve the problem?"
    reply(ticket, "Yes")
    assert handed_off(ticket) == "unverified_fix"


def test_it_has_nothing_more_when_the_article_did_not_help(ticket):
    work()
    reply(ticket, "Still unresolved.")
    assert handed_off(ticket) == "solutions_exhausted"


def test_it_asks_about_a_vague_message_and_diagnoses_the_answer(article):
    ticket = TicketFactory(product=article.product, subject="hi", body="hi")
    work()
    assert session_of(ticket).status == "asking"
    reply(ticket, "My storage is full, how do I free storage?")
    assert session_of(ticket).diagnoses.last().problem_type == "quota"
    assert session_of(ticket).status == "troubleshooting"


def test_it_offers_candidates_and_takes_a_number(article):
    ConfidencePolicy.objects.create(product=article.product, low=0)
    ticket = TicketFactory(
        product=article.product, subject="Trouble", body="Something about my invoice or my storage, I believe"
    )
    work()
    second = said_by_ai(ticket)[0].splitlines()[3].removeprefix("2. ")
    reply(ticket, "2")
    assert said_by_ai(ticket)[1].startswith(f"This should help: **{second}**")


def test_it_hands_off_what_no_article_covers(article):
    ticket = TicketFactory(
        product=article.product, subject="Sponsorship", body="Would you sponsor our rowing club next season?"
    )
    work()
    assert handed_off(ticket) == "low_confidence"


def test_every_page_says_that_it_is_in_use(client, signed_in, admin):
    pages = [
        client.get("/accounts/login/code/"),
        *(signed_in(admin).get(path) for path in ["/", "/desk/", "/admin/"]),
    ]
    assert all("local reasoner" in page.text for page in pages)


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("That worked, thanks!", "fixed"),
        ("All good now", "fixed"),
        ("No problem, that worked", "fixed"),
        ("Not fixed", "not_helped"),
        ("still unresolved", "not_helped"),
        ("It doesn’t work", "not_helped"),
        ("that didnt really help", "not_helped"),
        ("It worked yesterday", "unclear"),
        ("I hope that fixed it", "unclear"),
        ("Is it fixed?", "question"),
        ("where is the tray", "question"),
        ("ok, done", "done"),
        ("thanks", "unclear"),
        ("New card added", "done"),
        ("I don't get the error anymore", "fixed"),
        ("It is working slowly", "unclear"),
        ("It's back", "not_helped"),
        ("I'll try tonight", "later"),
        ("Haven't done it yet", "later"),
        ("I'll try again later, but it didn't work", "not_helped"),
        ("Never mind", "withdrawn"),
        ("You know what, leave it.", "withdrawn"),
        ("Never mind, I fixed it myself", "fixed"),
        ("I sorted it out, the card had expired", "fixed"),
        ("Never mind the typo, the app crashes", "unclear"),
        ("Can I ignore the warning?", "question"),
    ],
)
def test_reading_replies(text, reading):
    assert replies.read(text) == reading


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Can I talk to a human?", True),
        ("I want to speak with a real person", True),
        ("agent", True),
        ("Quiero hablar con una persona", True),
        ("I don't need to talk to a person", False),
        ("I will talk to my manager about it", False),
        ("The backup agent crashes", False),
        ("I need a human-readable export", False),
        ("How do I share a folder with another person?", False),
    ],
)
def test_hearing_a_request_for_a_person(text, wanted):
    assert keywords.wants_person(text) == wanted


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("Yes", ("answer", "yes")),
        ("Yes, and it won't change", ("answer", "yes")),
        ("It is grey", ("answer", "yes")),
        ("It isn't", ("answer", "no")),
        ("The icon looks normal", ("answer", "no")),
        ("Which icon?", ("question", None)),
        ("I don't know where to look", ("question", None)),
        ("not sure", ("unclear", None)),
        ("purple monkey", ("unclear", None)),
        ("It works now!", ("fixed", None)),
        ("I'll look tonight", ("later", None)),
        ("I can see it after I log in", ("answer", "yes")),
    ],
)
def test_reading_an_answer_to_a_step(text, read):
    assert replies.read_at_step(text, read_steps(STEPS)[0]) == read


@pytest.mark.parametrize(
    ("text", "answer"), [("I'm on a mac.", "Mac"), ("Not Mac", None), ("Mac and Windows", None)]
)
def test_reading_a_named_answer(text, answer):
    [step] = read_steps([{"id": "system", "ask": "Which system?", "answers": ["Windows", "Mac"]}])
    assert replies.read_at_step(text, step)[1] == answer


def test_it_walks_a_runbook_to_a_proven_fix(ticket, sync):
    sync.add_check()
    sync.add_runbook()
    work()
    reply(ticket, "Where is the icon?")
    assert said_by_ai(ticket)[-1] == "By the clock."
    reply(ticket, "It is grey.")
    sync.state = "healthy"
    reply(ticket, "Done")
    assert (steps_of(ticket), session_of(ticket).status) == (
        [("icon", "yes"), ("resume", "fixed")],
        "resolved",
    )


def test_a_request_for_a_person_may_stand_in_the_subject(article):
    ticket = TicketFactory(product=article.product, subject="I want to talk to a human")
    work()
    assert handed_off(ticket) == "human_requested"


@pytest.mark.parametrize(
    ("asked", "text", "reading"),
    [
        (str(STILL_HAPPENING()), "Yes", "not_helped"),
        (str(STILL_HAPPENING()), "No", "fixed"),
        (str(STILL_HAPPENING()), "Not any more", "fixed"),
        (str(STILL_HAPPENING()), "You're right, I can log in now", "fixed"),
        (str(STILL_HAPPENING()), "No idea", "unclear"),
        (str(DID_I_ANSWER()), "Yes, thanks", "fixed"),
        (str(DID_I_ANSWER()), "Not really", "not_helped"),
        (str(IS_IT_SOLVED()), "yep", "fixed"),
        (str(IS_IT_SOLVED()), "No", "not_helped"),
        (str(IS_IT_SOLVED()), "Yes, but only on my phone", "unclear"),
    ],
)
def test_yes_and_no_mean_what_the_question_makes_them(asked, text, reading):
    assert replies.read(text, last_told=f"Back to “Syncing”.\n\n{asked}") == reading


@pytest.mark.parametrize(
    ("text", "is_thanks"),
    [
        ("Got it.", True),
        ("👍", True),
        ("Many thanks, I have found them all.\n\nKind regards,\nMaria Lopez\nOffice Manager", True),
        ("That's a shame, but OK. Thanks anyway", True),
        ("Thanks, but the total is in dollars", False),
        ("Thanks, the screen flickers", False),
        ("Thanks! Where is my invoice", False),
        ("Thanks for nothing", False),
    ],
)
def test_hearing_thanks_and_no_more(text, is_thanks):
    assert replies.is_thanks(text) == is_thanks


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Invoice: how do i get one", "question"),
        ("I can't find my receipt", "question"),
        ("How do I share with someone who doesn't have an account?", "question"),
        ("My photos aren't backing up. What can I do?", "fault"),
        ("How do I fix the flicker?", "fault"),
        ("The screen flickers", "fault"),
    ],
)
def test_telling_a_question_from_a_fault(text, kind):
    assert topics.kind_of(text) == kind


@pytest.mark.parametrize(
    ("text", "is_upset", "is_spam"),
    [
        ("I am furious", True, False),
        ("Useless app, what a waste of money", True, False),
        ("This is a scam and I'm calling my lawyer", True, False),
        ("Ugh, not again. This is frustrating", False, False),
        ("I'm not angry, just curious", False, False),
        ("How do I share a folder with my lawyer?", False, False),
        ("Dear webmaster, we offer guaranteed SEO", False, True),
        ("You have won our lottery! Claim your prize", False, True),
        ("I got a mail that says “You have won a prize, click here”. Is it a scam?", False, False),
        ("We sell SEO and marketing. How do we add a client?", False, False),
        ("The backlinks report shows no traffic", False, False),
    ],
)
def test_hearing_anger_and_spam(text, is_upset, is_spam):
    assert (keywords.is_upset(text), keywords.is_spam(text)) == (is_upset, is_spam)
