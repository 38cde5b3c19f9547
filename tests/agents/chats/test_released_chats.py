from importlib import import_module

import pytest
from django.apps import apps
from django.utils.html import strip_tags

from agents.chats import actions as chats
from support import markdown


@pytest.mark.parametrize(
    ("stored", "title"),
    [(r"\[iOS\] my\_file", "[iOS] my_file"), (r"C:\\Temp\\\*.log is \*big\*", r"C:\Temp\*.log is *big*")],
)
def test_an_offer_that_was_stored_with_escapes_still_shows_its_title(customer, product, stored, title):
    chat = chats.start(actor=customer, product=product, question="Why?")
    offer = chat.steps.create(kind="link", text=f"We are already working on “{stored}”.")
    typed = chat.steps.create(kind="customer", text=f"“{stored}”")

    import_module("agents.migrations.0007_unescape_chat_offers").unescape_titles(apps, None)

    offer.refresh_from_db()
    typed.refresh_from_db()
    assert strip_tags(markdown.render(offer.text)).strip() == f"We are already working on “{title}”."
    assert typed.text == f"“{stored}”"
