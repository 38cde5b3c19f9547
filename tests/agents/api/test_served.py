"""The Ask routes on a real server, with real threads and sockets."""

from contextlib import ExitStack
from functools import partial

import httpx2
import pytest

from support import limits
from tests.agents.api.calling import ASKED, ROOT, on
from tests.scripted_api import KEY, Held, ScriptedApi, error
from tests.servers import eventually, installation
from tests.threads import at_once

SET_UP = """
from support.actions import issue_token
Product.objects.create(slug="sync", name="Sync")
for n in range(5):
    print(issue_token(user=User.objects.for_email(f"customer{n}@example.com")))
"""


@pytest.fixture
def served(tmp_path):
    """Five customers' clients, and the refusal that the model keeps back until it is released."""
    with ExitStack() as stack:
        claude = stack.enter_context(ScriptedApi())
        claude.otherwise = held = Held(error(400, "invalid_request_error"))
        model = {"REASONER": "claude", "ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": claude.url}
        desk = stack.enter_context(installation(tmp_path, **model))
        stack.enter_context(desk.serving())
        stack.callback(held.release.set)
        # A kept connection can be closed as idle just as it is used again.
        fresh = httpx2.Limits(max_keepalive_connections=0)
        client = partial(httpx2.Client, base_url=desk.url, limits=fresh, timeout=30, trust_env=False)
        tokens = desk.run("shell", "-v0", "-c", SET_UP).split()
        yield [stack.enter_context(client(headers={"Authorization": f"Bearer {t}"})) for t in tokens], held


def attach(stack, client, chat):
    """The stream's lines if it is kept waiting, which its first keep-alive shows, or None if turned away."""
    lines = stack.enter_context(
        client.stream("GET", f"{ROOT}/agent/{chat['session_id']}/stream")
    ).iter_lines()
    return lines if next(line for line in lines if line in (": working", "event: error"))[0] == ":" else None


def test_streams_leave_threads_for_the_rest_and_ten_confirms_file_one_ticket(served):
    clients, held = served
    chats = [(client, client.post(f"{ROOT}/agent/start", json=ASKED).json()) for client in clients]
    ann, chat = chats[0]

    with ExitStack() as open_streams:
        flood = partial(attach, open_streams)
        own = at_once(*[partial(flood, ann, chat)] * 15)
        others = at_once(*[partial(flood, *each) for each in chats[1:] * 10])

        assert not [each for each in own + others if isinstance(each, Exception)]
        assert own.count(None) == 15 - limits.WAITING_REQUESTS_A_USER
        assert (own + others).count(None) == 55 - limits.WAITING_REQUESTS
        assert ann.get("/api/tickets").json()["results"] == []
        assert clients[1].post(f"{ROOT}/ask", json=ASKED).status_code == 503

    with ExitStack() as open_streams:
        lines = eventually(partial(attach, open_streams, ann, chat), seconds=30)
        # So it was the hanging up that freed the slot, not the end of the turn.
        assert ann.get(f"{ROOT}/agent/{chat['session_id']}").json()["waiting_for"] is None
        held.release.set()
        assert "event: done" in list(lines)

    confirmed = at_once(*[partial(ann.post, f"{ROOT}/agent/confirm", json=on(chat))] * 10)

    [ticket] = ann.get("/api/tickets").json()["results"]
    assert [(each.status_code, each.json()["ticket_id"]) for each in confirmed] == [(200, ticket["id"])] * 10
