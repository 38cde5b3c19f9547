"""The product, and the five conversations that customers have about it. Each ends in a proven fix."""

import json
from dataclasses import dataclass

from tests.agents.driving import QUOTE

OPENING = "Something is wrong with my files."
DETAIL = "Syncing is paused, and the tray icon is grey."


@dataclass(frozen=True)
class Story:
    problem: str
    tool: str
    moves: tuple[str, ...]  # what people do after the opening. The AI answers each with one message


STORIES = [
    Story("at_once", "resume", (DETAIL,)),
    Story("consent", "relink", (DETAIL, "consent")),
    Story("approval", "unlock", (DETAIL, "approve")),
    Story("declined", "relink", (DETAIL, "decline", "Done.")),
    Story("runbook", "relink", (DETAIL, "Yes.", "consent")),
]
RISKS = {"resume": "low", "relink": "medium", "unlock": "high"}


def story_of(number):
    return STORIES[number % len(STORIES)]


def write_product(folder, service_url):
    def tool(key, method, path, **fields):
        request = {"method": method, "url": f"{service_url}/{path}", "query": {"email": "{customer.email}"}}
        return {"key": key, "description": f"Runs {key}.", "timeout": 60, "request": request, **fields}

    problems = [story.problem for story in STORIES]
    check = {"risk": "low", "read_only": True, "verifies": problems, "passes_when": "state == 'healthy'"}
    tools = [tool(key, "POST", "change", risk=risk) for key, risk in RISKS.items()]
    steps = [{"id": "icon", "ask": "Is the laptop online?"}, {"id": "relink", "tool": "relink"}]
    files = {
        "product.yaml": [
            {"slug": "sync", "name": "Sync", "tools": [tool("status", "GET", "status", **check), *tools]}
        ],
        "runbooks/runbook.json": [{"key": "runbook", "title": "Not syncing", "steps": steps}],
        "articles/all.jsonl": [
            {"key": problem, "title": f"Syncing is paused: {problem}", "body": f"{DETAIL} {QUOTE}"}
            for problem in problems
        ],
    }
    for name, rows in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("\n".join(map(json.dumps, rows)))
    return folder
