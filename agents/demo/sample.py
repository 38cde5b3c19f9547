"""What the demo starts with. The tickets are opened like any others, and the real agent works them."""

import re
from pathlib import Path

from django.contrib.auth.models import AnonymousUser
from django.db import transaction

from agents.demo.service.accounts import cause_problem
from agents.evaluation.cases import CASES_FILE, read_cases
from agents.folders import load_product
from policies.models import AskSettings, Budget, Connection, Tool
from support.file_errors import ErrorReport
from support.models import Product, Role, User
from tickets.actions import add_tags, open_ticket, publish, take
from tickets.models import Channel, SavedReply, Ticket

FOLDER = Path(__file__).parent / "sync"
SLUG = "sync"
WIDGET_SECRET = "WIDGET_SECRET_SYNC"  # the name of a variable
DAILY_SESSIONS = 500  # One sample customer plays every story.

PEOPLE = {
    "casey@example.com": ("Casey Morgan", Role.CUSTOMER),
    "priya@example.com": ("Priya Nair", Role.CUSTOMER),
    "jonas@example.com": ("Jonas Weber", Role.CUSTOMER),
    "mei@example.com": ("Mei Tanaka", Role.CUSTOMER),
    "sam@example.com": ("Sam Okafor", Role.STAFF),
    "ada@example.com": ("Ada Lindqvist", Role.ADMIN),
}
SIGN_IN_AS: dict[str, str] = {
    Role.CUSTOMER: "casey@example.com",
    Role.STAFF: "sam@example.com",
    Role.ADMIN: "ada@example.com",
}

PROBLEMS = {"priya@example.com": "locked", "jonas@example.com": "slow", "casey@example.com": "paused"}
KNOWN_ISSUE = "The Android widget crashes on launch since version 5.2"
TICKETS = [
    (
        "mei@example.com",
        "Widget keeps closing",
        "Since yesterday's update the home screen widget on my Pixel crashes as soon as I tap it.",
    ),
    (
        "jonas@example.com",
        "Uploads are very slow",
        "Syncing a video takes hours, although my internet is fast. How can I speed up transfers?",
    ),
    (
        "priya@example.com",
        "Locked out before a client meeting",
        "I mistyped my password a few times and now the site says my account is locked. I present at two.",
    ),
    (
        "jonas@example.com",
        "Invoice without our VAT number",
        "Our accountant sent back last month's invoice because the VAT number is missing. Can I correct it?",
    ),
    (
        "mei@example.com",
        "Sponsoring our marathon team",
        "Would your company sponsor our running club this spring? We would print your logo on the shirts.",
    ),
    (
        "jonas@example.com",
        "Charged twice in March",
        "My card statement shows two charges of 9.99 on the same day. I'd like to talk to a person, please.",
    ),
    (
        "priya@example.com",
        "Deleted the wrong folder",
        "I deleted our Contracts folder this morning instead of an old copy. Is there a way to get it back?",
    ),
    (
        "mei@example.com",
        "Holiday photos missing",
        "The photos I took on my iPhone last week were never backed up, although camera upload is on.",
    ),
    ("casey@example.com", "Something is wrong", "It isn't working like it did yesterday."),
    (
        "casey@example.com",
        "Nothing has uploaded since Monday",
        "The icon beside the clock has turned grey, and my edits no longer reach my desktop at home.",
    ),
]

SAVED_REPLIES = {
    "Ask for the log": "Hi {customer.first_name},\n\nCould you attach your log?\n\n{staff.name}",
    "Refund on its way": "Hi {customer.first_name},\n\nI have refunded that charge. Sorry!\n\n{staff.name}",
}


def is_customer(user: User | AnonymousUser) -> bool:
    return user.is_authenticated and user.role == Role.CUSTOMER


@transaction.atomic
def set_up() -> None:
    """Fills only an empty database, so that a restart keeps whatever was changed."""
    if User.objects.exists():
        return
    load_product(FOLDER)
    product = Product.objects.get(slug=SLUG)
    # These are not in the folder, which people copy to start a product of their own.
    product.help_centre, product.colour = Product.HelpCentre.PUBLIC, "#1f63d6"
    product.widget_secret = WIDGET_SECRET
    product.save()
    for case in read_cases(FOLDER / CASES_FILE, product, ErrorReport()):
        product.saved_cases.create(text=case.text, expected=case.expected or "")
    budget = Budget.current()
    budget.daily_sessions = DAILY_SESSIONS
    budget.save()
    AskSettings(daily_chats=DAILY_SESSIONS, daily_answers=DAILY_SESSIONS).save()
    for title, body in SAVED_REPLIES.items():
        SavedReply.objects.create(title=title, body=body)
    for email, (name, role) in PEOPLE.items():
        user = User.objects.for_email(email, role=role, name=name)
        user.approves_tool_calls = role == Role.STAFF
        user.save(update_fields=["approves_tool_calls"])


def point_tools_at(port: int) -> None:
    """The Sync service shares the demo's port. An address that an admin has changed is left alone."""
    for model, field in ((Connection, "base_url"), (Tool, "url")):
        for row in model.objects.filter(product__slug=SLUG):
            url = re.sub(r"^(http://127\.0\.0\.1):\d+(?=/demo/sync/)", rf"\1:{port}", getattr(row, field))
            if url != getattr(row, field):
                setattr(row, field, url)
                row.save()


def show_widget_at(port: int) -> None:
    """Sync's web page shares the demo's port too, under both of this computer's names."""
    for product in Product.objects.filter(slug=SLUG, widget_secret=WIDGET_SECRET):
        ours = [f"http://{host}:{port}" for host in ("127.0.0.1", "localhost")]
        if missing := [origin for origin in ours if origin not in product.widget_origins]:
            product.widget_origins += missing
            product.save()


@transaction.atomic
def open_tickets() -> None:
    """Runs once, when the service answers, because the agent's first move is to check the account."""
    product = Product.objects.filter(slug=SLUG).first()
    if product is None or Ticket.objects.exists():
        return
    for email, problem in PROBLEMS.items():
        cause_problem(email, problem)
    for email, subject, body in TICKETS:
        customer = User.objects.for_email(email)
        open_ticket(actor=customer, product=product, subject=subject, body=body, channel=Channel.PORTAL)
    issue, staff = Ticket.objects.earliest("id"), User.objects.for_email(SIGN_IN_AS[Role.STAFF])
    take(ticket=issue, actor=staff)
    publish(ticket=issue, actor=staff, title=KNOWN_ISSUE)
    add_tags(ticket=issue, actor=staff, names="android, bug")
