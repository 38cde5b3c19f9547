"""Questions to try in Ask, one for each way that a chat can end. The agents know nothing of them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Suggestion:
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
