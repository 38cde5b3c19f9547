from datetime import timedelta
from functools import cache
from types import SimpleNamespace

import pytest
from django.core import mail
from django.db.models import Q
from django.test import override_settings

from agents.api import waiting
from agents.diagnosis import actions
from knowledge import embedding
from support.middleware import OPERATIONS
from support.models import Product
from support.prepared import prepared
from tests import scripted_api, widget
from tests.agents.driving import work
from tests.factories import ProductFactory
from tests.guards import table
from tests.guards.in_translation import survey_in_translation
from tests.guards.survey import Browser, lean, undone
from tests.guards.world import World
from tests.tool_service import ToolService
from tickets import access
from tickets.models import OutgoingMail

# Rules to put in place of the real ones: nobody may see any ticket, and nobody may see a note.
STRICTER = {"ticket_filter": Q(pk=0), "note_filter": Q(internal=False)}


def visit_with_rule(browser, rows, name, rule):
    """Repeats each request that the table allows, with one of the access rules replaced."""
    run = prepared.__call__
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(access, name, lambda user: rule)
        # A prepared query keeps the SQL of the real rule, so these requests use copies.
        copy_of = cache(lambda query: prepared(query._build))
        patch.setattr(prepared, "__call__", lambda query, *args, **named: run(copy_of(query), *args, **named))
        return [
            browser.visit(row, visitor)
            for row in rows
            for visitor in row.visitors
            if row.expected and row.expected[visitor] in ("200", "201", "302") and visitor != "anonymous"
            if name == "ticket_filter" or row.method == "GET"
        ]


def visit_from_widgets(browser, rows):
    """Repeats the table with a visit's token, from a browser that is signed in as the admin too."""
    world = browser.world
    with undone():
        sync = Product.objects.get(pk=world.product.pk)
        frames = {
            "owner": widget.customer(sync, world.owner.email),
            "stranger": widget.stranger(sync),
            "owner elsewhere": widget.customer(ProductFactory(), world.owner.email),
        }
        listed = [row for row in rows if row.expected and row.address not in OPERATIONS]
        reached = [browser.visit(row, "admin", widget_token=frames["owner"].token) for row in listed]
        again = [visit.row for visit in reached if visit.outcome != "404"]
        return {"owner": reached} | {
            name: [browser.visit(row, "admin", widget_token=frames[name].token) for row in again]
            for name in ("stranger", "owner elsewhere")
        }


@pytest.fixture(scope="session")
def survey(django_db_setup, django_db_blocker, tmp_path_factory):
    """All that the world's desk answered, mailed and told the model. It leaves nothing in the database."""
    folder = tmp_path_factory.mktemp("survey")
    with (
        django_db_blocker.unblock(),
        scripted_api.ScriptedApi() as claude,
        ToolService() as service,
        pytest.MonkeyPatch.context() as patch,
        override_settings(
            REASONER="claude",
            ANTHROPIC_API_KEY=scripted_api.KEY,
            ANTHROPIC_BASE_URL=claude.url,
            OUTBOUND_ALLOWED_HOSTS=[service.host],
            CACHES={"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}},
            DATA_DIR=folder,
            MEDIA_ROOT=folder,
            METRICS_TOKEN="for the scraper",
        ),
        undone(),
        lean(),
    ):
        patch.setattr(embedding, "get_embedder", lambda: None)
        patch.setattr(actions, "QUIET_PERIOD", timedelta(0))
        patch.setattr(waiting, "pause", lambda seconds: work())
        patch.setattr(mail, "outbox", [], raising=False)
        world = World(claude, service)
        assert not claude.replies
        browser, rows = Browser(world), table.rows(world)
        visits = [browser.visit(row, visitor) for row in rows for visitor in row.visitors]
        writers = {str(visit.row): visit for visit in visits if visit.wrote and visit.row.method == "POST"}
        forged = [browser.visit(each.row, each.visitor, from_another_site=True) for each in writers.values()]
        hidden = {rule: visit_with_rule(browser, rows, rule, hides) for rule, hides in STRICTER.items()}
        in_widgets = visit_from_widgets(browser, rows)
        mails = list(mail.outbox)
        in_translation = survey_in_translation(browser, rows)
        assert not claude.complaints
        return SimpleNamespace(
            visits=visits,
            forged=forged,
            with_stricter=hidden,
            in_widgets=in_widgets,
            in_translation=in_translation,
            planted=world.planted,
            mails=mails,
            unsent=list(OutgoingMail.objects.exclude(state="sent").values_list("error", flat=True)),
            prompts=claude.requests,
        )
