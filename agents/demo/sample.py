"""What the demo starts with. The tickets are opened like any others, and the real agent works them."""

from pathlib import Path

from django.db import transaction

from agents.folders import load_product
from support.models import Role, User
from tickets.actions import open_ticket
from tickets.models import Channel

FOLDER = Path(__file__).parent / "sync"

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

TICKETS = [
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


@transaction.atomic
def set_up() -> None:
    """Only in an empty database, so that a restart keeps whatever was changed."""
    if User.objects.exists():
        return
    product = load_product(FOLDER).product
    for email, (name, role) in PEOPLE.items():
        user = User.objects.for_email(email, role=role)
        user.name = name
        user.save(update_fields=["name"])
    for email, subject, body in TICKETS:
        customer = User.objects.get(email=email)
        open_ticket(actor=customer, product=product, subject=subject, body=body, channel=Channel.PORTAL)
