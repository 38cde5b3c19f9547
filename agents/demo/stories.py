"""Things to try. Each only breaks the account or suggests words: the agents know nothing of them."""

from dataclasses import dataclass

SESSION_KEY = "demo_story"


@dataclass(frozen=True)
class Story:
    title: str
    point: str
    problem: str
    subject: str
    body: str
    steps: tuple[str, ...]


STORIES = {
    "proof": Story(
        title="A fix, with proof",
        point="Syncing is paused. A runbook leads you to the fix, and a check of your account proves it.",
        problem="paused",
        subject="My files have stopped syncing",
        body="Nothing I save is uploaded, and the tray icon has changed colour.",
        steps=(
            "Open the ticket, and answer the AI's question.",
            "In the Sync app, press Resume syncing.",
            "Back in the ticket, press Done. The check now passes, and the AI resolves it.",
        ),
    ),
    "false-claim": Story(
        title="A false “it works”",
        point="Your storage is full. Say that it is fixed when it is not, and the ticket stays open.",
        problem="full",
        subject="It says my storage is full",
        body="Uploads fail with error E507, although I deleted a lot of files yesterday.",
        steps=(
            "Open the ticket, fix nothing, and reply “It works now”.",
            "The check fails twice, 20 seconds apart, and the AI says so.",
            "Press Empty trash in the Sync app to really fix it, and then tell the AI.",
        ),
    ),
    "consent": Story(
        title="A fix that needs your consent",
        point="Your laptop has lost its link. Relinking is medium risk, so the AI asks you first.",
        problem="unlinked",
        subject="This device is no longer linked",
        body="The app on my laptop shows error E401 and a red exclamation mark.",
        steps=(
            "Open the ticket. The AI asks before it touches your account.",
            "Press Allow, or Decline to get the steps instead.",
            "The Sync app shows whether it ran.",
        ),
    ),
    "approval": Story(
        title="A fix that staff must approve",
        point="Your account is locked. Unlocking is high risk, so it waits for a person, then runs once.",
        problem="locked",
        subject="My account is locked",
        body="I typed the wrong password too many times, and now I get error E423 when I log in.",
        steps=(
            "Open the ticket. The fix waits, and the Sync app stays locked.",
            "Switch to Staff, open Approvals and approve Casey's request.",
            "In the Sync app, the lock is gone and its count is up by one.",
        ),
    ),
    "two-problems": Story(
        title="A fault and a question",
        point="One ticket holds two problems. The fault ends on proof, and the question on your word.",
        problem="slow",
        subject="Slow uploads, and an invoice",
        body="Uploads are very slow. Also, where can I download my invoice?",
        steps=(
            "Open the ticket. The AI answers the question, and then fixes the fault.",
            "Reply “Yes, thanks”. The ticket is resolved in your name.",
            "Reply “Thanks again”. It stays resolved.",
        ),
    ),
    "watch": Story(
        title="A fix that you never report",
        point="Syncing is paused. The AI goes on checking your account after it has given its advice.",
        problem="paused",
        subject="Sync says it is paused",
        body="The tray icon is grey, and my files have stopped syncing.",
        steps=(
            "Open the ticket, and reply “I will try tonight”. The AI waits.",
            "In the Sync app, press Resume syncing, and tell nobody.",
            "At its next check, the AI sees the fix and resolves the ticket.",
        ),
    ),
}


@dataclass(frozen=True)
class Suggestion:
    """A question to try in Ask. There is one for each way that a chat can end."""

    title: str
    question: str
    steps: tuple[str, ...]


GET_HELP = "Press Ask, then Get help with this."
SUGGESTIONS = {
    "resolved_by_agent": Suggestion(
        title="Solved in the chat",
        question="I have a question",
        steps=(GET_HELP, "Reply “How do I share a folder with someone?”", "Press That solved it."),
    ),
    "linked": Suggestion(
        title="A known issue",
        question="The Android widget crashes on launch",
        steps=(GET_HELP, "Say that the known issue is your problem.", "The front page now lists it."),
    ),
    "filed": Suggestion(
        title="A ticket that you review",
        question="Can you help me?",
        steps=(
            GET_HELP,
            "Reply “I forgot my password”, then press That did not help.",
            "Edit the draft and send it. The ticket does not offer that answer again.",
        ),
    ),
    "aborted": Suggestion(
        title="Nothing is sent",
        question="Do you sell T-shirts or mugs with your mascot on them?",
        steps=(GET_HELP, "Discard the draft. No ticket is opened."),
    ),
}
