"""Uses the desk with `agents` left out of INSTALLED_APPS. test_extensions.py runs it in its own process."""

import re
import sys

import django
from django.conf import settings
from django.core.management import call_command
from django.template.loader import get_template
from django.test import Client
from django.test.utils import setup_test_environment
from django.urls import NoReverseMatch, reverse

FOLDERS = ["account", "desk", "help", "mfa", "parts", "portal", "admin/knowledge", "admin/support"]
TEMPLATES = ["*.html", "admin/*.html", *(f"{folder}/**/*.html" for folder in FOLDERS)]


def use_the_desk():
    from tests.factories import ArticleFactory, ProductFactory, UserFactory

    product = ProductFactory(slug="sync")
    article = ArticleFactory(product=product)
    portal, desk = Client(), Client()
    assert portal.get("/accounts/login/").status_code == 200
    portal.force_login(UserFactory())
    desk.force_login(UserFactory(role="admin"))

    new = {"product": product.pk, "subject": "Files are stuck", "body": "The icon is grey."}
    page = portal.post("/tickets/new/", new).url
    seen = desk.get(f"/desk{page}").context["ticket"].seen
    desk.post(f"/desk{page}", {"action": "reply", "body": "Please restart it.", "seen": seen})
    portal.post(page, {"action": "reply", "body": "That did not help."})

    for client, address, text in [
        (portal, "/", "Open a ticket"),
        (portal, "/tickets/new/", "New ticket"),
        (portal, page, "Please restart it."),
        (portal, f"{page}?version=old", "That did not help."),
        (portal, "/help/sync/", article.title),
        (portal, f"/help/sync/article/?key={article.key}", "Open a ticket"),
        (desk, "/desk/", "Files are stuck"),
        (desk, "/desk/?queue=approvals", "No action is waiting"),
        (desk, "/desk/?q=grey", "Files are stuck"),
        (desk, f"/desk{page}", "That did not help."),
        (desk, f"/desk{page}?version=old", "Please restart it."),
        (desk, "/desk/mail/", "Held"),
        (desk, "/admin/", "Products"),
        (desk, f"/admin/support/product/{product.pk}/change/", "Saved replies"),
    ]:
        response = client.get(address)
        assert response.status_code == 200 and text in response.text, address
    assert portal.get("/ask/").status_code == 404


def check_the_templates():
    """A page shows only some of a template's branches, so this reads them all."""
    folder = settings.BASE_DIR / "templates"
    for path in (path for pattern in TEMPLATES for path in folder.glob(pattern)):
        get_template(str(path.relative_to(folder)))  # This fails on a tag library that is not installed.
        source = path.read_text()
        assert not re.search(r"""["'](agents|ask|demo)[/"']""", source), path
        for name in re.findall(r"""{% url ["']([^"']+)""", source):
            try:
                reverse(name)
            except NoReverseMatch as error:
                assert "with no arguments" in str(error), (path, name)


if __name__ == "__main__":
    settings.INSTALLED_APPS.remove("agents")
    django.setup()
    setup_test_environment()
    call_command("migrate", verbosity=0)
    use_the_desk()
    check_the_templates()
    assert "agents" not in sys.modules
