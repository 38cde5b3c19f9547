"""Reads an IMAP folder and changes nothing in it, so people may go on using the same mailbox."""

import imaplib
import re
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from imap_tools import AND, BaseMailBox, ImapToolsError, MailBox, MailBoxStartTls, MailBoxUnencrypted

from support import credentials
from support.errors import Refused
from tickets.models import Mailbox

TIMEOUT_SECONDS = 30


class Withheld(Refused):
    """The server lists a mail, but will not hand it over."""


@dataclass(frozen=True)
class Entry:
    uid: int
    size: int
    received_at: datetime


class Folder:
    def __init__(self, server: BaseMailBox) -> None:
        self.server = server
        status = server.folder.status(options=["UIDVALIDITY", "UIDNEXT"])
        self.validity, self.next_uid = status["UIDVALIDITY"], status["UIDNEXT"]

    def last_uid_before(self, moment: datetime) -> int:
        """The result errs early, because an IMAP search knows only days, in the server's time zone."""
        since = self.server.uids(AND(date_gte=(moment - timedelta(days=1)).date()))
        return min([*map(int, since), self.next_uid]) - 1

    def after(self, last_uid: int, *, most: int) -> list[Entry]:
        # A range that ends in * always holds the newest mail, however high it starts.
        uids = sorted(uid for uid in map(int, self.server.uids(f"UID {last_uid + 1}:*")) if uid > last_uid)
        if not uids:
            return []
        lines = self._fetch(",".join(map(str, uids[:most])), "(UID RFC822.SIZE INTERNALDATE)")
        # The server may add lines of its own, about flags that someone has changed.
        entries = [_entry(line) for line in lines if isinstance(line, bytes) and b"INTERNALDATE" in line]
        return sorted(entries, key=lambda entry: entry.uid)

    def raw(self, uid: int, *, whole: bool) -> bytes | None:
        """Returns None if the mail has been deleted since it was listed."""
        answer = self._fetch(str(uid), "(BODY.PEEK[])" if whole else "(BODY.PEEK[HEADER])")
        return next((item[1] for item in answer if isinstance(item, tuple)), None)

    def _fetch(self, uids: str, items: str) -> list[object]:
        status, answer = self.server.client.uid("FETCH", uids, items)
        if status != "OK":
            raise Withheld(f"The server would not hand over the mail with UID {uids[:20]}.")
        return answer


@contextmanager
def opened(mailbox: Mailbox) -> Iterator[Folder]:
    """Whatever goes wrong with the server is `Refused`, in words that do not hold the password."""
    try:
        password = credentials.MAIL.read(mailbox.credential)
    except credentials.Unusable as error:
        raise Refused(f"The worker has no password. {error}") from None
    try:
        server = _connect(mailbox)
        try:
            server.login(mailbox.username or mailbox.address, password, initial_folder=None)
            server.folder.set(mailbox.folder, readonly=True)
            yield Folder(server)
            server.logout()
        finally:
            with suppress(OSError):
                server.client.shutdown()
    except (OSError, UnicodeError, imaplib.IMAP4.error, ImapToolsError) as error:
        said = error.command_result[1] if hasattr(error, "command_result") else [error]
        words = " ".join(
            each.decode(errors="replace") if isinstance(each, bytes) else str(each) for each in said
        )
        raise Refused(f"{mailbox.host}: {words}".replace(password, credentials.MASK)) from None


def _connect(mailbox: Mailbox) -> BaseMailBox:
    if mailbox.security == Mailbox.Security.NONE:
        return MailBoxUnencrypted(mailbox.host, mailbox.port, TIMEOUT_SECONDS)
    kind = MailBox if mailbox.security == Mailbox.Security.TLS else MailBoxStartTls
    # Left to itself, imaplib checks no certificate.
    return kind(mailbox.host, mailbox.port, TIMEOUT_SECONDS, ssl_context=ssl.create_default_context())


def _entry(line: bytes) -> Entry:
    numbers = dict(re.findall(rb"(UID|RFC822\.SIZE) (\d+)", line))
    received = imaplib.Internaldate2tuple(line)
    received_at = datetime.fromtimestamp(time.mktime(received), UTC) if received else datetime.now(UTC)
    return Entry(int(numbers[b"UID"]), int(numbers[b"RFC822.SIZE"]), received_at)
