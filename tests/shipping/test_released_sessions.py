"""Each archive in sessions/ is a desk that a release left with a session in every state.

It also holds what the last release went on to do with each one. sessions/make.py makes the archives.
"""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
from django.db import connection
from django.db.migrations.exceptions import IrreversibleError
from django.utils import timezone

from agents import audit
from agents.models import Problem, Session
from tests.shipping.sessions.conversation import Clock, Conversation, Position, point_tools_at
from tests.shipping.sessions.stories import STORIES
from tests.shipping.test_backups import move_to, run  # noqa: F401

pytestmark = pytest.mark.django_db(transaction=True)

# The release ran this check before it had the outdated answer written again, and did not use its result.
CHECK_IS_SKIPPED = (
    "question with a check owed 17: "
    "diagnosis verifying, plan verify, reply, check call approved; interrupted: edit_article"
)

# The release did not tell the customer these things.
ADDED = re.compile(
    r"(?m)^\*\*(?:Allowed|Declined):\*\* .*"
    r"|^(?:I|We) (?:tried this, but|did not carry this out).*\n\n> .*\n*"
    r"|^Still open: .*\n*"
)
CONSENT_REQUEST = re.compile(r"(?<=I can do this for you\. ).*")


# The release put a translation beneath each step, and had the model make it anew for every ticket.
TRANSLATED = {"translated runbook", "sign-in during a translation"}
GERMAN = {"Is the icon grey?": "Ist es grau?", "Restart the app.": "Starten Sie die App neu."}


class TranslatedConversation(Conversation):
    """Passes over the script's answers to translations, which the scripted API now gives by itself."""

    def _answer(self, request):
        answer = super()._answer(request)
        return answer if isinstance(answer, dict) and "translation" not in answer else self._answer(request)


def in_the_releases_words(found):
    def reword(text):
        return CONSENT_REQUEST.sub("Allow or decline it on this ticket's page.", ADDED.sub("", text))

    messages = [[reword(body), *rest] for body, *rest in found["messages"] if reword(body)]
    detail = reword(found["detail"]) if isinstance(found["detail"], str) else found["detail"]
    return found | {"messages": messages, "detail": detail}


@pytest.fixture(autouse=True)
def _chats_advise(monkeypatch):
    """The release gave advice in a chat even for a problem that has a runbook, and the script expects it."""
    monkeypatch.setattr("agents.chats.helpdesk.state.State.needs_a_ticket", lambda state, choice: False)


@pytest.fixture
def unpack(move_to, tmp_path, monkeypatch):  # noqa: F811
    def unpack(name):
        shutil.unpack_archive(Path(__file__).parent / "sessions" / f"{name}.tar.xz", tmp_path / name)
        taken_at = json.loads((tmp_path / name / "backup" / "manifest.json").read_text())["taken_at"]
        Clock.time = datetime.fromisoformat(taken_at)
        monkeypatch.setattr(timezone, "datetime", Clock)
        return tmp_path / name

    return unpack


def assert_every_conversation_ends_rightly(folder, claude, service):
    positions, expected = (
        json.loads((folder / name).read_text()) for name in ("positions.json", "expected.json")
    )
    assert len(positions) > 100
    diagnosed = Session.objects.filter(diagnoses__isnull=False)
    assert not diagnosed.filter(problems=None).exists()
    assert set(Problem.objects.exclude(session__ended_at=None).values_list("session__status", "phase")) == {
        ("resolved", "proven"),
        ("escalated", "handed_off"),
        ("cancelled", "withdrawn"),  # Its check was failing when the customer ended it.
    }
    point_tools_at(service)
    claude.translations = GERMAN

    differences = {}
    for name, position in positions.items():
        is_translated = position["story"] in TRANSLATED
        player = TranslatedConversation if is_translated else Conversation
        conversation = player(Position(**position), claude, service)
        found = in_the_releases_words(conversation.play_to_the_end())
        if is_translated:
            assert not any(step in body for body, *_ in found["messages"] for step in GERMAN), name
            found, expected[name] = {"ending": found["ending"]}, {"ending": expected[name]["ending"]}
        if name == CHECK_IS_SKIPPED:
            expected[name]["requests"].remove("/status")
        if found != expected[name]:
            differences[name] = {
                key: (was, found[key]) for key, was in expected[name].items() if was != found[key]
            }
        story = STORIES[position["story"]]
        # A change that a dead worker never sent goes to staff, and version 1 did not retry after a 429.
        assert (
            found["ending"] in (story.ending, "tool_failed") or "interrupted" in name or name in differences
        )
        turned_away = story.statuses.get("/relink", []).count(429)
        assert conversation.at.requests.count("/relink") <= 1 + turned_away, name

    assert not differences, json.dumps(differences, indent=1)
    assert not Session.objects.active().exists()
    assert audit.violations() == []


@pytest.mark.parametrize("release", ["version-1", "version-2"])
def test_every_conversation_in_a_released_backup_ends_rightly(release, unpack, claude, service):
    folder = unpack(release)
    run("restore", folder / "backup", "--moved")

    assert_every_conversation_ends_rightly(folder, claude, service)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="A data folder holds a SQLite database.")
def test_every_conversation_in_a_released_data_folder_ends_rightly(unpack, claude, service):
    folder = unpack("version-2")
    connection.ensure_connection()
    with closing(sqlite3.connect(folder / "data" / "proofdesk.sqlite3")) as released:
        released.backup(connection.connection)
    drafts = Session.objects.filter(agent="draft", suggestion__isnull=False).values_list("memory", flat=True)
    snapshots = [memory["replies"][-1]["sources"] for memory in drafts.all()]
    run("migrate")

    assert [memory["draft_sources"] for memory in drafts.all()] == snapshots != []
    with pytest.raises(IrreversibleError, match="still open"):
        run("migrate", "agents", "0010")
    run("migrate")
    assert_every_conversation_ends_rightly(folder, claude, service)
