"""A bounce marks the mail that it returns, and shows on that mail's ticket. It changes nothing else."""

import re
from dataclasses import dataclass

from tickets import actions
from tickets.mail import threads
from tickets.mail.reading import MESSAGE_ID, MOST_REFERENCES, Letter, address_in, decode
from tickets.models import Event, IncomingMail, OutgoingMail, Party

DAEMON = re.compile(r"(^|<)mailer-daemon\b")
READ_BYTES = 100_000  # of each part: the returned mail's headers come first


@dataclass(frozen=True)
class Bounce:
    address: str
    reason: str
    is_final: bool
    ids: list[str]


def bounce_in(letter: Letter) -> Bounce | None:
    is_report = "delivery-status" in letter.header("Content-Type")
    failed = letter.header("X-Failed-Recipients")
    if not (is_report or failed or DAEMON.search(letter.header("From"))):
        return None
    parts = [decode(file.open().read(READ_BYTES)) for file in letter.files]
    report = "\n".join([*parts, letter.text[:READ_BYTES]])
    actions_taken = {action.strip().lower() for action in _fields("Action", report)}
    refusals = _fields("Diagnostic-Code", report) or re.findall(r"\b5\d\d[ -].*", letter.text[:READ_BYTES])
    return Bounce(
        address=address_in(*_fields("Final-Recipient", report)[:1] or [failed]),
        reason=" ".join((refusals or [letter.subject])[0].split())[:250],
        is_final="failed" in actions_taken or not actions_taken,
        ids=[*letter.references[:1], *MESSAGE_ID.findall(report)[:MOST_REFERENCES], *letter.references],
    )


def record(mail: IncomingMail, bounce: Bounce) -> None:
    mail.state, mail.bounced_address = IncomingMail.State.BOUNCE, bounce.address
    mail.cause = f"{'Bounced' if bounce.is_final else 'A delivery notice'}: {bounce.reason}"
    ours = threads.signed_for(bounce.ids)
    if not ours:
        return
    mail.ticket = ticket = next(iter(ours.values()))
    if not bounce.is_final:
        return
    actions.lock(ticket)
    named = [int(match["message"]) for match in map(threads.OUR_ID.match, ours) if match and match["message"]]
    returned = OutgoingMail.objects.filter(message__ticket=ticket, message__in=named[:1])
    returned.update(state=OutgoingMail.State.FAILED, error=mail.cause)
    actions.record(ticket, Event.Kind.BOUNCED, actor=None, role=Party.SYSTEM, detail=bounce.reason)


def _fields(name: str, report: str) -> list[str]:
    """The values of a field of RFC 3464, without their “rfc822;” or “smtp;”."""
    return re.findall(rf"^{name}: *(?:[\w-]+; *)?(.*(?:\n[ \t].*)*)", report, re.MULTILINE | re.IGNORECASE)
