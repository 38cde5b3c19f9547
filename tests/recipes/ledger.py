"""The recipe's product folder, read from its page in the docs, and what a model might say about it."""

import json
import re

from django.conf import settings

from tests.agents.driving import proposal
from tests.recipes.stripe import DAY, MINUTE

RECIPE = settings.BASE_DIR / "docs/recipes/refund-a-double-charge.md"
RUNBOOK = "runbooks/double_charge.yaml"
COMPLAINT = {"product": "ledger", "subject": "Charged twice", "body": "I was charged twice."}


def recipe_files():
    return dict(re.findall(r"(?ms)^`ledger/(\S+)`:\n\n```\w+\n(.*?)^```", RECIPE.read_text()))


def write_folder(folder, files, url):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text.replace("https://api.stripe.com", url))
    return folder


def charge_twice(stripe, email, amount=1250, *, ago=DAY, **fields):
    """Returns the first charge and its duplicate."""
    account = stripe.add_customer(email)
    return [stripe.add_charge(account, amount, ago=ago - delay, **fields) for delay in (0, MINUTE)]


def diagnosis(**changes):
    usual = {
        "summary": "A payment was taken twice.",
        "problem_type": "double_charge",
        "citations": [{"article_key": "double_charge", "quote": "we refund the duplicate to the card"}],
        "possible_causes": [],
        "question": "When were you charged?",
        "reply": "We refund the duplicate to the card or account that paid it.",
    }
    return proposal(**usual | changes)


def calling(tool, **arguments):
    return diagnosis(tool_call={"tool": tool, "arguments": json.dumps(arguments), "reason": "A duplicate."})


def refunding(charge):
    return calling("refund", charge=charge["id"])
