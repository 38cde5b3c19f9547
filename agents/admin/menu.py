"""Admin's menu, by what an admin wants to do rather than by Django app."""

from typing import Any, NamedTuple

from django.urls import reverse

# A model's name, or a page's label and route. A model that is not named here is listed under OTHER.
GROUPS: dict[str, list[str | tuple[str, str]]] = {
    "Teach the AI": [
        "Article",
        "Import",
        ("Knowledge gaps", "gaps"),
        "ArticleRequest",
        "Runbook",
        "Translation",
        "Tool",
        "Connection",
        "Grant",
    ],
    "Try and tune": [
        ("Playground", "playground"),
        "SavedCase",
        "CaseRun",
        "SimulationFile",
        "SimulationRun",
        "ConfidencePolicy",
    ],
    "See what happened": [("Insights", "insights"), "Session", "Chat", "Diagnosis", "ToolCall"],
    "Set limits": ["KillSwitch", "Budget", "ModelSettings", "ModelPrice", "AskSettings"],
    "Run the desk": ["Product", "Category", "SavedReply", "Mailbox", "OutgoingMail"],
    "Manage people": ["User", "ApiToken", "SignInPolicy", "Erasure"],
}
OTHER = "More"


class Link(NamedTuple):
    label: str
    url: str


def grouped(apps: list[dict[str, Any]]) -> dict[str, list[Link]]:
    """`apps` is Admin's own list of what this user may open."""
    models = [model for app in apps for model in app["models"] if model["admin_url"]]
    unplaced = {model["object_name"]: Link(model["name"], model["admin_url"]) for model in models}
    menu: dict[str, list[Link]] = {}
    for heading, entries in GROUPS.items():
        for entry in entries:
            if isinstance(entry, tuple):
                menu.setdefault(heading, []).append(Link(entry[0], reverse(entry[1])))
            elif entry in unplaced:
                menu.setdefault(heading, []).append(unplaced.pop(entry))
    return menu | ({OTHER: list(unplaced.values())} if unplaced else {})


def current(menu: dict[str, list[Link]], path: str) -> Link | None:
    """Picks the longest match, since one page's address may lie under another's."""
    above = [link for links in menu.values() for link in links if path.startswith(link.url)]
    return max(above, key=lambda link: len(link.url), default=None)
