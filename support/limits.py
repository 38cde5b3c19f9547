"""Input limits. docs/limits.md lists them."""

import re

from django.core.exceptions import RequestDataTooBig, TooManyFilesSent
from django.utils.formats import number_format
from django.utils.text import Truncator
from django.utils.translation import gettext, gettext_lazy
from django_stubs_ext import StrOrPromise

from support.errors import Refused

SUBJECT_CHARACTERS = 500
MESSAGE_CHARACTERS = 100_000
ATTACHMENT_BYTES = 25 * 1024 * 1024
ATTACHMENTS_A_MESSAGE = 20
REQUEST_BYTES = 5 * 512 * 1024  # without its files
UNSENT_FORMS_A_USER = 100
UNSENT_FILES_A_USER = 60
MAIL_BYTES = 50 * 1024 * 1024
IMPORT_BYTES = 100 * 1024 * 1024
NESTING_LEVELS = 50
CUSTOMER_WRITES_A_MINUTE = 60
BAD_TOKENS_A_MINUTE = 30
SCHEMA_READS_A_MINUTE = 30
HELP_SEARCHES_A_MINUTE = 30
HELP_VOTES_AN_HOUR = 30
NEW_STRANGERS_AN_HOUR = 60
# These are for one day. The AI's allowance for strangers is in Admin's Ask settings.
TICKETS_A_STRANGER = 5
TICKETS_A_NETWORK = 30
TICKETS_AN_ADDRESS = 20
ANSWERED_TICKETS_AN_ADDRESS = 3  # Further ones go to staff, and nothing is mailed until they reply.
CODES_A_STRANGER = 5
CODES_A_NETWORK = 30
CODES_AN_ADDRESS = 20
NETWORKS_SHARE_OF_AN_ADDRESS = 5  # of its tickets, and of its codes
FILE_BYTES_A_STRANGER = 100 * 2**20
FILE_BYTES_A_NETWORK = 200 * 2**20
FILE_BYTES_ALL_STRANGERS = 2**30
WEB_THREADS = 48
WAITING_REQUESTS = WEB_THREADS - 8  # in one process; the other threads are kept for everything else
WAITING_REQUESTS_A_USER = 12
REQUEST_TOO_LARGE = gettext_lazy("The request is over 2.5 MB. A message may have 100,000 characters.")
TOO_DEEP = f"This is nested more than {NESTING_LEVELS} levels deep."
REQUEST_ERRORS: dict[type, StrOrPromise] = {
    RequestDataTooBig: REQUEST_TOO_LARGE,
    TooManyFilesSent: gettext_lazy("A message may have 20 attachments."),
}

# PostgreSQL stores no NUL, and half a surrogate pair cannot be encoded at all.
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def clean_text(text: str, *, name: str, limit: int) -> str:
    """Returns the text as it is stored, or raises a refusal that says what is wrong with it."""
    text = text.replace("\r\n", "\n").strip()
    if not text:
        # Translators: In this and the next two, name is a bare noun that names a field, such as “subject”.
        raise Refused(gettext("The %(name)s is empty.") % {"name": name})
    if len(text) > limit:
        values = {"name": name, "length": grouped(len(text)), "limit": grouped(limit)}
        raise Refused(gettext("The %(name)s has %(length)s characters; the limit is %(limit)s.") % values)
    if UNSTORABLE.search(text):
        raise Refused(
            gettext("The %(name)s contains a NUL or an invalid Unicode character.") % {"name": name}
        )
    return text


def grouped(number: int) -> str:
    """Writes 100,000 as the active language does."""
    return number_format(number, force_grouping=True)


def shorten(text: str, limit: int) -> str:
    """Django does not count combining marks, as in Thai, but a database column does."""
    shortened = Truncator(text).chars(limit)
    return shortened if len(shortened) <= limit else f"{shortened[: limit - 1]}…"


def nested_too_deeply(value: object) -> bool:
    level = [value]
    for _ in range(NESTING_LEVELS + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return False
        level = [
            child for item in containers for child in (item.values() if isinstance(item, dict) else item)
        ]
    return True
