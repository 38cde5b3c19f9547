"""The strings that the source marks for translation, and a made-up language that translates them all."""

import re
import shutil
import tempfile
from contextlib import chdir, contextmanager
from functools import cache
from pathlib import Path

from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.test import override_settings

from tests import needs
from tickets.mail import wording

# It stands in for Japanese, so that Django's own strings and Babel's dates have no Latin letters either.
MADE_UP = "ja"
WIDE_LETTER = re.compile("[\uff21-\uff3a\uff41-\uff5a]")
PLACEHOLDER = r"%\(\w+\)[sd]|%[sd%]|\{\w*\}"
TAG = r"<[^>]+>|&\w+;"


def read_catalogue(folder, locale):
    with (folder / locale / "LC_MESSAGES" / "django.po").open("rb") as file:
        return read_po(file, abort_invalid=True)


@cache
def marked_strings():
    """Extracts them from a copy of the source, because makemessages writes a file beside each template."""
    needs.program("xgettext")
    root = settings.BASE_DIR
    folders = [root / "templates", *(Path(app.path) for app in apps.get_app_configs())]
    with tempfile.TemporaryDirectory() as name, chdir(name):
        for folder in (folder for folder in folders if folder.parent == root):
            for path in folder.rglob("*"):
                if path.suffix in (".py", ".html", ".txt") and re.search(rb"trans|_\(", path.read_bytes()):
                    path.relative_to(root).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(path, path.relative_to(root))
        locales = Path(name, "support", "locale")
        # A new catalogue always has two slots for a plural, which Babel refuses in one for Japanese.
        with override_settings(LOCALE_PATHS=[locales], LANGUAGES=[("de", "")]):
            call_command("make_translations", verbosity=0)
        return [message for message in read_catalogue(locales, "de") if message.id]


def widened(text):
    """Writes the text in full-width letters, and leaves its placeholders and tags alone."""
    return re.sub(
        rf"{PLACEHOLDER}|{TAG}|(?P<letter>[A-Za-z])",
        lambda found: chr(ord(found[0]) + 0xFEE0) if found["letter"] else found[0],
        text,
    )


@contextmanager
def made_up_language():
    catalogue = Catalog(locale=MADE_UP)
    for message in marked_strings():
        string = (widened(message.id[1]),) if message.pluralizable else widened(message.id)
        catalogue.add(message.id, string, context=message.context)
    with tempfile.TemporaryDirectory() as name:
        compiled = Path(name, MADE_UP, "LC_MESSAGES", "django.mo")
        compiled.parent.mkdir(parents=True)
        with compiled.open("wb") as file:
            write_mo(file, catalogue)
        # Django merges the catalogue that it finds in the support app, but this one takes precedence.
        with override_settings(LOCALE_PATHS=[name]):
            _forget_mail_patterns()
            try:
                yield
            finally:
                _forget_mail_patterns()


def _forget_mail_patterns():
    wording.footer_line.cache_clear()
    wording.heading.cache_clear()
