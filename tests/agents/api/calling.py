"""Calls the Ask routes as a client would."""

import json
from typing import NamedTuple

from tests.agents.chats.chatting import QUESTION
from tests.agents.driving import work

ROOT = "/api/helpdesk"
ASKED = {"product": "sync", "question": QUESTION}


class Event(NamedTuple):
    name: str
    id: int
    data: dict


def parse(text):
    blocks = [block for block in text.split("\n\n") if block and not block.startswith(":")]
    fields = [dict(line.split(": ", 1) for line in block.splitlines()) for block in blocks]
    return [Event(each["event"], int(each["id"]), json.loads(each["data"])) for each in fields]


class Caller:
    def __init__(self, client):
        self.client = client

    def post(self, route, body, **headers):
        return self.client.post(f"{ROOT}/{route}", body, headers=headers)

    def get(self, chat):
        return self.client.get(f"{ROOT}/agent/{chat['session_id']}")

    def worked(self, chat):
        work()
        return self.get(chat).json()

    def start(self, **changes):
        return self.worked(self.post("agent/start", ASKED | changes).json())

    def open(self, route, body=None, *, after=None):
        headers = {"Accept": "text/event-stream"} | ({} if after is None else {"Last-Event-ID": str(after)})
        return (
            self.post(route, body, **headers) if body else self.client.get(f"{ROOT}/{route}", headers=headers)
        )

    def stream(self, route, body=None, *, after=None):
        return parse(self.open(route, body, after=after).getvalue().decode())


def on(chat, **more):
    return {"session_id": chat["session_id"], **more}


def answering(chat, **reply):
    return on(chat, prompt_id=chat["prompt_id"]) | reply
