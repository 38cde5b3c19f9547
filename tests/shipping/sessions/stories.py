"""Conversations that between them pass through every state in which a release could leave a session.

A script mixes the model's answers with people's moves, which are tuples that name a method of `Conversation`.
The archives hold positions in these scripts, so change a story only when you make the archives again.
"""

from dataclasses import dataclass, field

from tests.agents.driving import QUOTE, proposal
from tests.agents.fixing import RELINK_STEP, STEPS, using
from tests.scripted_api import error


@dataclass
class Story:
    ending: str  # How it ends unless something interrupts it.
    script: list
    kind: str = "ticket"  # The others are "mail", "draft", "trial" and "chat".
    check: bool = True
    risk: str = ""  # This is the risk of the product's change, if it has one.
    runbook: list = field(default_factory=list)
    statuses: dict = field(default_factory=dict)  # The service's first answers on a path; 0 drops the line.


UNSURE = proposal(confidence=0.5)
UNSURE_AGAIN = proposal(confidence=0.5, question="Which version do you have?")
LOST = proposal(confidence=0.1)
UNGROUNDED = proposal(citations=[{"article_key": "sync_paused", "quote": "Reinstall everything."}])
SEARCH = proposal(search_query="storage quota")
QUESTION = proposal(reading="question", reply="The tray menu is where you choose Resume.")
CORRECTED = proposal(
    reading="question",
    reply="Choose Continue in the tray menu.",
    citations=[{"article_key": "sync_paused", "quote": "Open the tray menu and choose Continue."}],
)
FIXED, DONE = proposal(reading="fixed"), proposal(reading="done", question="Did it help?")
OTHER_ADVICE = "Open the tray menu again."
QUOTA = {"problem_type": "quota", "citations": [{"article_key": "quota", "quote": "Empty the bin."}]}
SOLUTION = {
    "action": "propose_solution",
    "query": None,
    "citations": [{"article_key": "sync_paused", "quote": QUOTE}],
    "reply": "Choose Resume in the tray menu.",
}

WRITE, MEND, APPROVE = ("write",), ("mend",), ("decide", "approve")
AT_ONCE = ("at_once",)  # The next move comes before any worker does.
SOON = ("soon",)  # The next move comes before any delay has run out.

STORIES = {
    "advice": Story("resolved", [proposal(), MEND, WRITE, FIXED]),
    "advice with no check": Story("unverified_fix", [proposal(), WRITE, DONE, WRITE, FIXED], check=False),
    "repeated advice": Story(
        "solutions_exhausted", [proposal(), WRITE, proposal(reading="not_helped")], check=False
    ),
    "search and repair": Story(
        "unverified_fix",
        [SEARCH, UNGROUNDED, SEARCH | QUOTA | {"reply": "Empty the bin."}, WRITE, FIXED | QUOTA],
    ),
    "failed repair": Story("ungrounded", [UNGROUNDED, UNGROUNDED]),
    "questions": Story("questions_exhausted", [UNSURE, WRITE, UNSURE_AGAIN, WRITE, UNSURE]),
    "provider outage": Story("low_confidence", [error(529), LOST]),
    "false claims": Story(
        "verification_failed",
        [proposal(), WRITE, FIXED, proposal(reply=OTHER_ADVICE), WRITE, FIXED],
    ),
    "question with a check owed": Story(
        "resolved", [proposal(), WRITE, DONE, SOON, WRITE, UNSURE, MEND, WRITE, QUESTION]
    ),
    "outdated answer": Story(
        "resolved",
        [proposal(), WRITE, DONE, SOON, WRITE, QUESTION, SOON, ("edit_article",), AT_ONCE, MEND, CORRECTED],
    ),
    "another problem": Story(
        "unverified_fix",
        [proposal(), WRITE, proposal(reply="Empty the bin.", **QUOTA), WRITE, FIXED | QUOTA],
        runbook=STEPS,
    ),
    "runbook": Story(
        "resolved",
        [
            *[proposal(lead_in="Let us look."), ("press", "icon", "no")],
            *[WRITE, proposal(reading="not_helped", lead_in="I am sorry."), APPROVE],
        ],
        risk="medium",
        runbook=[*STEPS, RELINK_STEP],
    ),
    "translated runbook": Story(
        "runbook_exhausted",
        [
            *[proposal(customer_language="German", lead_in="Guten Tag."), {"translation": "Ist es grau?"}],
            *[("press", "icon", "no"), {"translation": "Starten Sie die App neu."}],
            *[WRITE, proposal(reading="not_helped")],
        ],
        check=False,
        runbook=STEPS,
    ),
    "sign-in during a translation": Story(
        "unverified_fix",
        [
            *[proposal(customer_language="German"), error(529), SOON, ("sign_in",)],
            *[{"translation": "Starten Sie die App neu."}, MEND, WRITE, FIXED],
        ],
        kind="mail",
        runbook=STEPS[2:],
    ),
    "sign-in": Story("resolved", [proposal(), ("sign_in",)], kind="mail", risk="low", runbook=[RELINK_STEP]),
    "advice by mail": Story(
        "unverified_fix",
        [proposal(), WRITE, proposal(reading="not_helped", reply=OTHER_ADVICE), WRITE, FIXED],
        kind="mail",
    ),
    "look-up": Story("resolved", [using("status", {}), proposal(), MEND, WRITE, DONE]),
    "change": Story("resolved", [using()], risk="low"),
    "change with no check": Story("unverified_fix", [using(), WRITE, FIXED], check=False, risk="low"),
    "approval": Story("resolved", [using(), WRITE, UNSURE, APPROVE], risk="high"),
    "question after consent": Story("resolved", [using(), APPROVE, AT_ONCE, WRITE, UNSURE], risk="medium"),
    "declined": Story(
        "resolved", [using(), ("decide", "reject"), proposal(), MEND, WRITE, FIXED], risk="medium"
    ),
    "rejected": Story("approval_rejected", [using(), ("decide", "reject")], risk="high"),
    "nothing to fix": Story("nothing_to_fix", [using(), MEND, APPROVE], risk="high"),
    "unknown outcome": Story("tool_failed", [using()], risk="low", statuses={"/relink": [0]}),
    "429": Story("resolved", [proposal()], risk="low", runbook=[RELINK_STEP], statuses={"/relink": [429]}),
    "inconclusive baseline": Story("resolved", [using()], risk="low", statuses={"/status": [503]}),
    "inconclusive check before a change": Story(
        "resolved", [using(), APPROVE], risk="medium", statuses={"/status": [200, 503]}
    ),
    "false claims in a runbook": Story(
        "verification_failed",
        [proposal(), WRITE, FIXED, WRITE, FIXED, WRITE, FIXED],
        runbook=[
            {"id": name, "say": f"Restart the {name}."} for name in ("app", "laptop", "router", "phone")
        ],
    ),
    "person": Story("human_requested", [proposal(), ("ask_for_a_person",)]),
    "solved": Story("cancelled", [proposal(), ("mark_solved",)]),
    "taken": Story("taken_over", [UNSURE, ("take",)]),
    "handed back": Story("resolved", [UNSURE, ("overrule",), proposal(), MEND, WRITE, FIXED]),
    "draft": Story(
        "sent", [SEARCH, using("search_knowledge", {"query": "tray"}), proposal(), ("send",)], "draft"
    ),
    "outdated draft": Story("pending", [proposal(), ("edit_article",), ("send",)], "draft"),
    "trial": Story("cancelled", [SEARCH, UNGROUNDED, proposal()], "trial"),
    "chat": Story("resolved", [SOLUTION, ("accept",)], "chat"),
}

# What the model makes of a message that arrives in the middle of a turn.
INTERRUPTIONS = {
    "question": QUESTION,
    "doubt": proposal(confidence=0.5, question="Is this about your laptop?"),
    "fixed": FIXED,
    "not helped": proposal(reading="not_helped", reply=OTHER_ADVICE),
}
