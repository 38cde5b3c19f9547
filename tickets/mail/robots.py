"""Tells mail that a program sent, which must get no answer, from mail that a person did."""

import hashlib
import re
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from tickets.mail import bounces, exchange, threads
from tickets.mail.reading import Letter
from tickets.models import IncomingMail, Party, Ticket

ABSENCE = re.compile(
    r"(auto(matic|mated)?[ -]?(reply|response)|out of (the )?office( auto-?reply| reply)?|abwesenheitsnotiz"
    r"|automatische antwort|réponse automatique|respuesta automática|risposta automatica|automatisch antwoord"
    r"|resposta automática|automatiskt? svar|autosvar|automaattinen vastaus|odpowiedź automatyczna"
    r"|automatická odpověď|автоматический ответ|自动[回答]复|自動応答|자동 회신) ?[:：]",
    re.IGNORECASE,
)
UNATTENDED = re.compile(r"(no|do[._-]?not)[._-]?reply\b")

WINDOW = timedelta(days=1)
MOST_ALIKE = 3
MOST_FROM_ONE_SENDER = 10
SHORT_ANSWER_WORDS = 5  # “yes” and “done” come again and again from people too


def why_automatic(letter: Letter) -> str:
    """Returns the sign by which a mail says that a program sent it, or an empty string."""
    submitted = {re.split(r"[\s;(]", each.lower())[0] for each in letter.mime.get_all("Auto-Submitted", [])}
    carries_a_person_s_words = letter.is_from_our_form or exchange.is_passed_on(letter)
    harmless = {"", "no", "auto-generated"} if carries_a_person_s_words else {"", "no"}
    signs = {
        "its Auto-Submitted header": bool(submitted - harmless),
        "its auto-reply header": any(map(letter.header, ["X-Autoreply", "X-Autorespond", "X-Autoresponder"])),
        "its Precedence header": letter.header("Precedence") in ("auto_reply", "bulk", "junk"),
        "its empty return path": letter.header("Return-Path") == "<>",
        "being a receipt or report": letter.mime.get_content_type() == "multipart/report",
        "its subject": bool(ABSENCE.match(letter.subject)),
    }
    return next((f"Sent by a program, going by {sign}." for sign, shows in signs.items() if shows), "")


def why_doubtful(letter: Letter, *, own_addresses: set[str]) -> str:
    """Returns why a mail is probably from a program but a person should look, or an empty string."""
    if letter.header("X-Spam-Flag") == "yes":
        return "Your mail server marked it as spam."
    if bounces.may_be_a_bounce(letter):
        return "It comes from a postmaster, and may be a bounce."
    # A support address is often a group, as in Google Workspace.
    is_our_group = any(f"<mailto:{address}>" in letter.header("List-Post") for address in own_addresses)
    if (letter.header("List-Id") or letter.header("Precedence") == "list") and not is_our_group:
        return "It came through a mailing list."
    return "Its sender takes no replies." if UNATTENDED.match(letter.sender) else ""


def likeness(letter: Letter, body: str) -> str:
    """The digest ignores what a responder varies: numbers, addresses, and how many “Re:” have piled up."""
    return _digest(letter.subject if threads.answers_ours(letter) else f"{letter.subject} {body}")


def reply_likeness(body: str) -> str:
    return _digest(body) if len(_words(body)) > SHORT_ANSWER_WORDS else ""


def may_be_a_loop(mail: IncomingMail) -> bool:
    """Whether mails like this new one, or from its sender, keep coming although we answer each of them."""
    recent = IncomingMail.objects.filter(received_at__gt=timezone.now() - WINDOW)
    recent = recent.exclude(fingerprint=mail.fingerprint)  # its copies to other products

    def answered(condition: Q) -> int:
        tickets = Ticket.objects.filter(pk__in=recent.filter(condition).values("ticket"))
        return tickets.filter(messages__author_role__in=[Party.AI, Party.SYSTEM]).distinct().count()

    return (
        answered(Q(likeness=mail.likeness)) >= MOST_ALIKE
        or answered(Q(sender=mail.sender)) >= MOST_FROM_ONE_SENDER
    )


def repeats_itself(mail: IncomingMail, ticket: Ticket) -> bool:
    same = IncomingMail.objects.filter(
        ticket=ticket, likeness=mail.likeness, received_at__gt=timezone.now() - WINDOW
    )
    return bool(mail.likeness) and same.count() >= MOST_ALIKE - 1


def _words(text: str) -> set[str]:
    plain = (word for word in text.casefold().split() if not re.search(r"[\d@/]", word))
    return set(re.findall(r"\w+", " ".join(plain))) - {"re", "aw"}


def _digest(text: str) -> str:
    return hashlib.sha256(" ".join(sorted(_words(text))).encode()).hexdigest()
