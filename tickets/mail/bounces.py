"""A bounce marks the mail that it returns, and shows on that mail's ticket. It changes nothing else."""

import re
from dataclasses import dataclass

from tickets import actions
from tickets.mail import threads
from tickets.mail.headers import address_in, storable_text
from tickets.mail.reading import MESSAGE_ID, MOST_REFERENCES, Letter
from tickets.models import Event, IncomingMail, OutgoingMail, Party

READ_BYTES = 100_000  # of each part: the returned mail's headers come first
DAEMON = re.compile(r"(^|<)(mail(er)?[._-]?daemon\b|microsoftexchange[0-9a-f]{32}@)")
POSTMASTER = re.compile(r"(^|<)(postmaster|mail[._-]?delivery[\w.-]*)(@|>|$)")
STATUS_PARTS = {"message/delivery-status", "message/global-delivery-status"}
RETURNED_HEADER = re.compile(r"^(Return-Path|Received|Message-ID|DKIM-Signature):", re.MULTILINE | re.I)

# Subjects are matched from their start, because many end with the returned mail's.
FAILURE_SUBJECT = re.compile(
    r"undeliver(able|ed)( mail| message)?(:|$| returned)|returned mail|failure notice|non-?delivery"
    r"|(mail |message )?delivery (has )?fail"
    r"|delivery (status )?notification|(mail|message) (not delivered|undeliverable|system error)"
    r"|unzustellbar|non remis|no se puede entregar|non recapitabile|onbestelbaar|não é possível entregar",
    re.IGNORECASE,
)
WARNING_SUBJECT = re.compile(
    r"warning: (message|could not send|delayed)|delayed mail"
    r"|(mail |message )?delivery (is )?(delay|incomplete)|(delay|deferral) noti"
    r"|delivery status notification \((delay|relay|success)|successful mail delivery|(delivered|relayed):"
    r"|zustellung verzögert|remise (différée|retardée)|entrega (retrasada|atrasada)|recapito ritardato"
    r"|bezorging vertraagd",
    re.IGNORECASE,
)
# In a subject's own words, which end at its first colon.
DELAY = re.compile(
    r"[^:：]*(delay|verzöger|retard|retras|atras|ritard|vertraa?g|fördröj|forsink|viiv|opóźn|zpožd|gecik"
    r"|задерж|отлож|遅延|遅れ|延[迟遲]|지연)",
    re.IGNORECASE,
)
REFUSAL = re.compile(r"\b5\d\d[ -].*")
STILL_TRYING = re.compile(
    r"warning (message )?only|only a warning|will (retry|be retried|keep trying|continue)"
    r"|(not|n't) yet been delivered|(not|n't) been delivered yet|(is|has been) delayed",
    re.IGNORECASE,
)
NOT_DELIVERED = re.compile(
    r"(not|n['’]t)\s+(yet\s+)?(be\s+|been\s+)?delivered|(un)?able to deliver|delivery .{0,80}(fail|delay)",
    re.IGNORECASE,
)
GIVEN_UP = re.compile(r"permanent (error|failure)|given up|stopped trying", re.IGNORECASE)


@dataclass(frozen=True)
class Bounce:
    address: str
    reason: str
    is_final: bool
    ids: list[str]


def bounce_in(letter: Letter) -> Bounce | None:
    if not _comes_from_a_mail_server(letter):
        return None
    text, parts = _text_and_files(letter)
    # What the returned mail says is not the server's word.
    notice = RETURNED_HEADER.split(text, maxsplit=1)[0]
    status = next((each for each in [*parts, notice] if _is_status(each)), "")
    refusals = _fields("Diagnostic-Code", status) or REFUSAL.findall(notice)
    named = [*_fields("Final-Recipient", status), letter.header("X-Failed-Recipients"), *_addresses(notice)]
    return Bounce(
        address=next((each for each in map(address_in, named) if each not in ("", letter.sender)), ""),
        reason=" ".join((refusals or [letter.subject])[0].split())[:250],
        is_final=_is_final(letter.subject, notice, status),
        ids=[*letter.references[:1], *_ids_in(*parts, text), *letter.references],
    )


def may_be_a_bounce(letter: Letter) -> bool:
    """A postmaster's mail about a delivery may come from a server or from a person."""
    if not POSTMASTER.search(letter.header("From")):
        return False
    text, attached = _text_and_files(letter)
    refuses_someone = REFUSAL.search(text) and set(_addresses(text.lower())) - {letter.sender}
    returns_a_mail = any(map(RETURNED_HEADER.search, [text, *attached]))
    return bool(NOT_DELIVERED.search(text) or refuses_someone or returns_a_mail)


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
    # A bounce can come before the sender has recorded the mail as sent, and then the bounce stands.
    returned.revoke(state=OutgoingMail.State.FAILED, error=mail.cause)
    actions.record(ticket, Event.Kind.BOUNCED, actor=None, role=Party.SYSTEM, detail=bounce.reason)


def _comes_from_a_mail_server(letter: Letter) -> bool:
    """A postmaster may be a person, and a person may attach a bounce, so neither is enough by itself."""
    if (
        "delivery-status" in letter.header("Content-Type")
        or any(part.get_content_type() in STATUS_PARTS for part in letter.mime.children)
        or letter.header("X-Failed-Recipients")
        or "x-ms-exchange-message-is-ndr" in letter.mime
        or DAEMON.search(letter.header("From"))
    ):
        return True
    says_so = bool(FAILURE_SUBJECT.match(letter.subject) or WARNING_SUBJECT.match(letter.subject))
    if not POSTMASTER.search(letter.header("From")):
        return says_so and letter.header("Return-Path") == "<>"
    text, attached = _text_and_files(letter)
    ours = threads.signed_for([*letter.references, *_ids_in(*attached, text)])
    return says_so or any(ticket.requester.email != letter.sender for ticket in ours.values())


def _ids_in(*texts: str) -> list[str]:
    return MESSAGE_ID.findall("\n".join(texts))[:MOST_REFERENCES]


def _text_and_files(letter: Letter) -> tuple[str, list[str]]:
    attached = [storable_text(file.open().read(READ_BYTES)) for file in letter.files]
    return letter.text[:READ_BYTES], attached


def _is_status(text: str) -> bool:
    return bool(_fields("Action", text) and _fields("(?:Final|Original)-Recipient", text))


def _is_final(subject: str, notice: str, status: str) -> bool:
    if status:
        return any(action.lower().startswith("fail") for action in _fields("Action", status))
    words = " ".join(notice.split())
    says_delayed = DELAY.match(subject) and not FAILURE_SUBJECT.match(subject)
    is_still_trying = (says_delayed or STILL_TRYING.search(words)) and not GIVEN_UP.search(words)
    return not (WARNING_SUBJECT.match(subject) or is_still_trying)


def _addresses(text: str) -> list[str]:
    return [word.strip(".") for word in re.findall(r"[\w.+@-]+", text) if "@" in word][:5]


def _fields(name: str, report: str) -> list[str]:
    """The values of a field of RFC 3464, without their “rfc822;” or “smtp;”."""
    return re.findall(rf"^{name}: *(?:[\w-]+; *)?(.*(?:\n[ \t].*)*)", report, re.MULTILINE | re.IGNORECASE)
