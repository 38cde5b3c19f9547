from knowledge.ranking import Document
from policies.models import ConfidencePolicy

HIGH, LOW = ConfidencePolicy().high, ConfidencePolicy().low


def document(key, title, body="", examples=()):
    return Document(key, title, key, "", body or title, tuple(examples))


PAUSED = document(
    "paused",
    "Files have stopped syncing",
    "A grey tray icon means that syncing is paused. Open the tray menu and choose Resume.",
)
PASSWORD = document(
    "password", "Reset your password", "Choose Forgot password on the sign-in page. We mail you a link."
)
INVOICES = document(
    "invoices", "Download an invoice", "Receipts are under Billing.", examples=["Where is my VAT statement?"]
)
ALL = [PAUSED, PASSWORD, INVOICES]
