"""Makes the archives beside this file. Copy the folder into a checkout of each release, and run there:

    OUT=/tmp/version-1 pytest tests/shipping/sessions/make.py -k leave     # on commit aeb9011
    OUT=/tmp/version-2 pytest tests/shipping/sessions/make.py -k leave     # on commit 5323163
    OUT=/tmp/version-N pytest tests/shipping/sessions/make.py -k record    # on commit 5323163, for each

With EVERY=1 it keeps every commit of every story, and not only the first session in each state.
"""

import json
import os
import shutil
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import connection, transaction
from django.utils import timezone

from agents import audit
from agents.runner import Turn
from agents.tools import calls
from tests.factories import UserFactory
from tests.shipping.sessions.conversation import Clock, Conversation, Position, point_tools_at
from tests.shipping.sessions.stories import INTERRUPTIONS, STORIES

pytestmark = pytest.mark.django_db(transaction=True)
OUT, EVERY = Path(os.environ["OUT"]), bool(os.environ.get("EVERY"))


class Died(BaseException):
    pass


@pytest.fixture(autouse=True)
def _clock(monkeypatch):
    Clock.time = timezone.now()
    monkeypatch.setattr(timezone, "datetime", Clock)


def play(conversation, *, stop_at=None):
    """Gives the state after each commit. The worker dies at the commit numbered `stop_at`."""
    states, locked, finish = [], Turn.locked, calls.finish

    def look():
        states.append(state_of(conversation) if stop_at is None else "")
        if len(states) - 1 == stop_at:
            raise Died

    @contextmanager
    def commit_and_look(turn, **options):
        with locked(turn, **options):
            yield
        look()

    with pytest.MonkeyPatch.context() as patch, suppress(Died):
        patch.setattr(Turn, "locked", commit_and_look)
        patch.setattr(calls, "finish", lambda *arguments: (look(), finish(*arguments), look()))
        look()
        conversation.play(look)
    return states


def state_of(conversation):
    """Names whatever sets this session apart. Of the sessions with the same name, one is kept."""
    session, ticket = conversation.session, conversation.ticket
    if not session.is_active:
        return f"{session.agent} ended: {conversation.ending()['ending']}"
    memory, plan = session.memory, session.memory.get("plan") or {}
    call = session.tool_calls.filter(pk=memory.get("call_id")).first()
    unread = ticket and ticket.messages.filter(author_role="customer", pk__gt=session.read_message_id)
    facts = {f"{session.agent} {session.status}": True, f"plan {plan.get('do')}": plan, "unread": unread}
    facts |= {
        name: memory.get(name) for name in ("held_call_id", "unknown_call_id", "search_query", "faults")
    }
    facts |= {"translated": plan.get("translation"), "provider failed": session.failed_tries}
    facts |= {"change untold": "I have done" in str(memory.get("preface")), "reply": memory.get("replies")}
    if call:
        facts[f"{call.source} call {call.status}"] = True
        facts["received"] = call.status == "started" and conversation.at.is_mended and not call.read_only
        facts |= {"delayed": session.due_at and session.due_at > Clock.time, "decided": call.decided_by_id}
    else:
        walk = session.walks.filter(outcome="under_way").first()
        at = walk and walk.position()
        facts |= {name: memory.get(name) for name in ("false_claims", "sign_in_link_sent", "preface")}
        facts |= {"second try": plan.get("is_second_try"), f"at {at and at.step.kind}": at}
    if not (call or plan):
        facts |= {name: memory.get("problem", {}).get(name) for name in ("baseline_id", "fix")}
        facts["switched"] = session.walks.filter(outcome="abandoned")
    return ", ".join(name for name, holds in facts.items() if holds)


def interruptions_for(state):
    if not state.startswith(("diagnosis", "draft")) or "ended" in state or "unread" in state:
        return []
    if EVERY:
        return [*INTERRUPTIONS, "edit_article"]
    return ["question", "edit_article"] if "check call approved" in state and "reply" in state else []


def test_leave(claude, service):
    UserFactory(role="admin", email="ada@example.com", approves_tool_calls=True)
    kept, seen = {}, set()
    for story in STORIES:
        with transaction.atomic():
            states = play(Conversation(Position(story), claude, service))
            transaction.set_rollback(True)
        for commit, state in enumerate(states):
            for interruption in ["", *interruptions_for(state)]:
                name = f"{state}; interrupted: {interruption}" if interruption else state
                if name in seen and (interruption or not EVERY):
                    continue
                seen.add(name)
                conversation = Conversation(Position(story), claude, service)
                play(conversation, stop_at=commit)
                conversation.interrupt(interruption)
                conversation.at.time = timezone.now().isoformat()
                kept[f"{story} {commit}: {name}"] = asdict(conversation.at)

    (OUT / "data").mkdir(parents=True)
    (OUT / "positions.json").write_text(json.dumps(kept, indent=1))
    call_command("backup", OUT / "backup")
    shutil.copy(OUT / "backup" / "secret_key", OUT / "data")
    connection.cursor().execute("VACUUM INTO %s", [str(OUT / "data" / "proofdesk.sqlite3")])


def test_record(claude, service):
    call_command("restore", OUT / "backup", "--moved")
    point_tools_at(service)
    positions = json.loads((OUT / "positions.json").read_text())
    conversations = {name: Position(**position) for name, position in positions.items()}
    expected = {
        name: Conversation(at, claude, service).play_to_the_end() for name, at in conversations.items()
    }
    (OUT / "expected.json").write_text(json.dumps(expected, indent=1))
    assert audit.violations() == []
