"""How another app adds to the desk, and that the desk needs no such app."""

import io
import json
import os
import re
import subprocess
import sys
from zipfile import ZipFile

import pytest
from django.apps import apps
from pytest_django.asserts import assertContains

from tickets import actions, extensions, signals
from tickets.extensions import Extension
from tickets.records import archive
from tickets.records.erasing import erase_customer


@pytest.fixture
def install(monkeypatch):
    """Has a second app offer an extension, beside the AI's."""
    app = apps.get_app_config("runbooks")
    return lambda extension: monkeypatch.setattr(app, "desk_extension", extension, raising=False)


def test_the_desk_works_without_the_ai_installed(settings):
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "tests.settings",
        "DATABASE_URL": "",
        "REDIS_URL": "",
    }
    command = [sys.executable, "-m", "tests.tickets.without_the_ai"]

    done = subprocess.run(command, cwd=settings.BASE_DIR, env=environment, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr


def test_the_ai_fills_only_slots_that_a_page_has(settings):
    folder = settings.BASE_DIR / "templates"
    sources = "".join(path.read_text() for path in folder.rglob("*.html"))

    filled = {path.stem for path in folder.glob("agents/slots/*")}

    assert filled and filled <= set(re.findall(r'{% slot "(\w+)"', sources))


@pytest.mark.parametrize("path", ["/", "/tickets/999/", "/chats/999/", "/help/"])
def test_the_menu_counts_an_extensions_pages_as_the_portal(signed_in, customer, path):
    is_marked = '<a href="/" aria-current="true">Home</a>' in signed_in(customer).get(path).text

    assert is_marked == (path != "/help/")


def test_two_extensions_fill_one_slot(install, settings, tmp_path, signed_in, staff, ticket):
    (tmp_path / "crm").mkdir()
    (tmp_path / "crm/desk_panel_end.html").write_text("<p>CRM record of {{ ticket.requester.email }}</p>")
    [engine] = settings.TEMPLATES
    settings.TEMPLATES = [engine | {"DIRS": [*engine["DIRS"], tmp_path]}]
    install(Extension(slot_folder="crm"))

    page = signed_in(staff).get(ticket.get_absolute_url())

    assertContains(page, f"<p>CRM record of {ticket.requester.email}</p>", count=1)
    assertContains(page, "Likely duplicates")


def test_a_button_added_to_replying_is_held_as_send_is(install, request, signed_in, staff, ticket):
    pressed = []
    install(Extension(buttons={"greet": lambda ticket, actor, argument: pressed.append(argument)}))
    desk, url = signed_in(staff), ticket.get_absolute_url()
    seen = desk.get(url).context["ticket"].seen
    actions.write_as_customer(ticket=ticket, actor=ticket.requester, body="One more thing", channel="portal")
    assert desk.post(url, {"action": "greet:first", "seen": seen}).status_code == 302

    extensions.replying.add("greet")
    request.addfinalizer(lambda: extensions.replying.remove("greet"))

    assert desk.post(url, {"action": "greet:second", "seen": seen}).status_code == 409
    assert pressed == ["first"]


def test_a_function_added_to_customer_data_joins_the_export(monkeypatch, customer):
    monkeypatch.setitem(extensions.customer_data, "crm", lambda user: {"of": user.email})
    file = io.BytesIO()

    archive.write(customer, file)

    data = json.loads(ZipFile(file).read("data.json"))
    assert data["crm"] == {"of": customer.email} and "ai" in data


def test_an_app_hears_of_an_erasure(customer, admin):
    heard, email = [], customer.email

    def receive(customer, **kwargs):
        heard.append(customer.email)

    signals.erased.connect(receive)  # The signal holds it weakly, so it goes when the test ends.
    erase_customer(customer=customer, actor=admin)

    assert heard == [email]
