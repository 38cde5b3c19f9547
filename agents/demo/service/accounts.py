"""The Sync service's own data. It lives in a file of its own, as if on another company's server."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from django.conf import settings
from pydantic import BaseModel

QUOTA_MB, FILES_MB = 5000, 3200


class Account(BaseModel):
    paused: bool = False
    locked: bool = False
    rate_limited: bool = False
    laptop_linked: bool = True
    trash_mb: int = 0

    runs_by_customer: Counter[str] = Counter()
    runs_by_desk: Counter[str] = Counter()
    answers: dict[str, tuple[str, Any]] = {}  # Each Idempotency-Key has its action and answer.

    @property
    def free_mb(self) -> int:
        return QUOTA_MB - FILES_MB - self.trash_mb

    def change(self, values: dict[str, Any]) -> None:
        for name, value in values.items():
            setattr(self, name, value)

    def run_as_customer(self, action: str) -> None:
        self.change(ACTIONS[action].sets)
        self.runs_by_customer[action] += 1

    def status(self) -> dict[str, Any]:
        return {
            "syncing": "paused" if self.paused else "on",
            "sign_in": "locked" if self.locked else "open",
            "upload_rate": "limited" if self.rate_limited else "unlimited",
            "unlinked_devices": [] if self.laptop_linked else ["laptop"],
            "plan": "Free",
            "quota_mb": QUOTA_MB,
            "used_mb": QUOTA_MB - self.free_mb,
            "free_mb": self.free_mb,
            "trash_mb": self.trash_mb,
        }


class Action(NamedTuple):
    label: str
    sets: dict[str, Any]


ACTIONS = {
    "resume": Action("Resume syncing", {"paused": False}),
    "empty-trash": Action("Empty trash", {"trash_mb": 0}),
    "relink": Action("Relink this device", {"laptop_linked": True}),
    "unlock": Action("Unlock the account", {"locked": False}),
    "lift-rate-limit": Action("Set to No limit", {"rate_limited": False}),
}

PROBLEMS: dict[str, dict[str, Any]] = {
    "paused": {"paused": True},
    "full": {"trash_mb": QUOTA_MB - FILES_MB},
    "unlinked": {"laptop_linked": False},
    "locked": {"locked": True},
    "slow": {"rate_limited": True},
}


@contextmanager
def open_account(email: str) -> Iterator[Account]:
    """Saves it when the block ends, one writer at a time. Any address has an account, healthy at first."""
    with closing(sqlite3.connect(settings.DATA_DIR / "sync.sqlite3", timeout=30)) as store, store:
        store.execute("BEGIN IMMEDIATE")
        store.execute("CREATE TABLE IF NOT EXISTS account (email TEXT PRIMARY KEY, json TEXT)")
        row = store.execute("SELECT json FROM account WHERE email = ?", [email]).fetchone()
        account = Account.model_validate_json(row[0]) if row else Account()
        yield account
        store.execute("REPLACE INTO account VALUES (?, ?)", [email, account.model_dump_json()])


def cause_problem(email: str, problem: str) -> None:
    with open_account(email) as account:
        account.change(PROBLEMS[problem])
