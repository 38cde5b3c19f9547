"""Repeats the table, and composes each mail, with the whole world in the made-up language."""

import re
import shutil
from types import SimpleNamespace

from django.apps import apps
from django.core import mail
from django.db import connection

from agents.models import Chat, ChatStep
from support.models import Product
from support.notices import reword
from tests import widget
from tests.guards.survey import undone
from tests.translations import MADE_UP, WIDE_LETTER, made_up_language
from tickets.mail.compose import compose
from tickets.models import Follower, Message, OutgoingMail, Ticket

FOR_THE_TEAM = ("/desk/", "/admin/", "/accounts/two-factor/")
NO_CUSTOMER_PAGE = (*FOR_THE_TEAM, "/api/", "/demo/", "/healthz", "/readyz", "/metrics")
WORD = re.compile("[A-Za-z]{2,}")
TYPED = "Hi Yes"  # in the table's posts, and on a button of the world's runbook
# What people, the model and a product's service wrote, which no catalogue translates.
NOT_OUR_WORDS = {
    "support.User": "name email",
    "support.Product": "name",
    "support.Category": "name",
    "tickets.Ticket": "subject public_title",
    "tickets.Attachment": "name",
    "tickets.Rating": "comment",
    "tickets.Message": "verbatim citations",
    "knowledge.Article": "title body",
    "agents.Chat": "question draft",
    "agents.ChatStep": "citations",
    "agents.ToolCall": "arguments",
}


def survey_in_translation(browser, rows):
    """Returns nothing on a machine that lacks gettext, where the other guards can still run."""
    if not shutil.which("xgettext"):
        return None
    world, listed, stored = browser.world, [row for row in rows if row.expected], []

    def note_translated(execute, sql, values, *rest):
        if sql.startswith(("INSERT", "UPDATE")) and WIDE_LETTER.search(str(values)):
            stored.append(re.search(r'"(\w+)"', sql)[1])
        return execute(sql, values, *rest)

    with undone(), made_up_language():
        _translate_the_world()
        sync = Product.objects.get(pk=world.product.pk)
        frames = [widget.customer(sync, world.owner.email), widget.stranger(sync)]
        ours = [row for row in listed if not row.address.startswith(NO_CUSTOMER_PAGE)]
        team = [row for row in listed if row.method == "GET" and row.address.startswith("/desk/")]
        api = [row for row in listed if row.address.startswith("/api/tickets") and "owner" in row.visitors]
        browser.client.defaults["HTTP_ACCEPT_LANGUAGE"], mailed = MADE_UP, len(mail.outbox)
        with connection.execute_wrapper(note_translated):
            pages = [browser.visit(row, visitor) for row in ours for visitor in ("anonymous", "owner")]
            for frame in frames:
                pages += [browser.visit(row, "anonymous", widget_token=frame.token) for row in ours]
        for_the_team = [browser.visit(row, "admin") for row in team]
        refused_by_the_api = [visit for row in api if (visit := browser.visit(row, "owner")).was_refused]
        del browser.client.defaults["HTTP_ACCEPT_LANGUAGE"]
        to_customers = OutgoingMail.objects.exclude(message=None, follower=None)
        return SimpleNamespace(
            pages=pages,
            in_english=[*for_the_team, *refused_by_the_api],
            mails=[*map(compose, to_customers), *mail.outbox[mailed:]],
            tables_written=set(stored),
            not_our_words=set(WORD.findall(" ".join([*_texts(), world["hostile"], *world.planted, TYPED]))),
        )


def _translate_the_world():
    for model in (Ticket, Chat, Follower):
        model.objects.update(language=MADE_UP)
    for message in Message.objects.exclude(parts=[]):
        Message.objects.filter(pk=message.pk).update(body=reword(message.parts, MADE_UP), html="")


def _texts():
    for model, fields in NOT_OUR_WORDS.items():
        for row in apps.get_model(model).objects.values_list(*fields.split()):
            yield from _strings_in(row)
    yield from Message.objects.exclude(author_role="system").values_list("body", flat=True)
    for text, parts in ChatStep.objects.exclude(kind__in=["notice", "activity"]).values_list("text", "parts"):
        yield reword(parts, MADE_UP) if parts else text
    yield from ((result or {}).get("answer", "") for result in Chat.objects.values_list("result", flat=True))


def _strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(item)
