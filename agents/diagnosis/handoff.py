"""The summary for staff and the notice for the customer. Neither uses the model, which may be down."""

from itertools import chain
from typing import Any

from django.utils.text import Truncator

from agents.diagnosis import notices
from agents.diagnosis.decision import INTERIM
from agents.grounding.conversation import steps_before
from agents.grounding.look_ups import is_look_up
from agents.models import ChatStep, Diagnosis, Escalation, Interaction, Phase, Session, ToolCall
from support.notices import Notice
from tickets import access
from tickets.models import HandoffReason as Reason
from tickets.records.archive import fields_of

Kind = Interaction.Kind

_DIAGNOSIS_FIELDS = "problem_type summary confidence band severity possible_causes other_problems"
_ADVICE = {
    Reason.LOW_CONFIDENCE: "No article seems to fit. Answer it yourself, and consider writing one.",
    Reason.NO_KNOWLEDGE: "Answer it yourself. The AI needs a validated public article for this product.",
    Reason.UNGROUNDED: "No article backs the AI's answer, so it was not sent. Check its diagnosis first.",
    Reason.QUESTIONS_EXHAUSTED: "The customer has answered the questions below. Ask something new.",
    Reason.SOLUTIONS_EXHAUSTED: "The customer has been given the solutions below. Try something else.",
    Reason.UNVERIFIED_FIX: "The customer says that it works; no check proves it. Resolve it if you agree.",
    Reason.RUNBOOK_EXHAUSTED: "The runbook's steps below did not solve it. Try something else.",
    Reason.RUNBOOK_HAND_OFF: "The runbook leaves this case to a person. Its reason and its steps are below.",
    Reason.REQUIREMENT_UNMET: "The action did not run. Make an exception, or tell the customer why not.",
    Reason.MISSING_VALUE: "The AI does not guess. Look the account up in the product, and finish it by hand.",
    Reason.TOOL_FAILED: "See what the call below did in the product, then finish the job by hand.",
    Reason.APPROVAL_REJECTED: "The action did not run. Tell the customer what happens instead.",
    Reason.APPROVAL_EXPIRED: "The customer has waited three days. Do it by hand, or say why not.",
    Reason.VERIFICATION_FAILED: "The customer says that it works, but the check disagrees. Find out why.",
    Reason.OTHER_PROBLEMS: "One problem is fixed and proven. The customer needs help with the rest.",
    Reason.SOLVED_FOR_ONE: "It is fixed for this customer. Resolve it once it is fixed for its followers.",
    Reason.NOTHING_TO_FIX: "The check finds nothing wrong, so the AI withheld its fix. See what they need.",
    Reason.HUMAN_REQUESTED: "The customer is waiting for a person. Reply yourself.",
    Reason.UPSET: "The customer is upset. Reply yourself, and soon.",
    Reason.MODEL_REQUESTED: "This needs something that the AI cannot do. Take it from here.",
    Reason.PROVIDER_FAILED: "Answer it yourself, or hand it back once the model is available.",
    Reason.POLICY: "Your policy sends this kind of problem to a person. Start from the diagnosis.",
    Reason.KILL_SWITCH: "Answer it yourself, or hand it back once the kill switch is off.",
    Reason.DRAFT_MODE: "The product went into draft mode, so the AI stopped. Go on from its draft.",
    Reason.DRAFTED: "Read the AI's draft, then send, edit or discard it.",
    Reason.TAKEN_OVER: "The AI has stopped. Below is how far it got.",
}
_NOTICES = {
    Reason.VERIFICATION_FAILED: notices.HANDED_OFF_UNCONFIRMED,
    Reason.OTHER_PROBLEMS: notices.HANDED_OFF_THE_REST,
    Reason.SOLVED_FOR_ONE: notices.HANDED_OFF_FOR_OTHERS,
    Reason.NOTHING_TO_FIX: notices.HANDED_OFF_NOTHING_TO_FIX,
    Reason.APPROVAL_REJECTED: notices.HANDED_OFF_REJECTED,
    Reason.HUMAN_REQUESTED: notices.HANDED_OFF_ON_REQUEST,
    Reason.UPSET: notices.HANDED_OFF_WITH_APOLOGY,
    Reason.UNVERIFIED_FIX: notices.HANDED_OFF_FOR_REVIEW,
}
_WHY_NO_DRAFT = {
    Reason.LOW_CONFIDENCE: "No article seems to fit this ticket.",
    Reason.NO_KNOWLEDGE: "This product has no validated public article to answer from.",
    Reason.UNGROUNDED: "No article backs the answer that the AI wrote.",
    Reason.QUESTIONS_EXHAUSTED: "The problem is unclear to the AI, and it has no new question to ask.",
    Reason.SOLUTIONS_EXHAUSTED: "The AI found nothing in the articles that the customer has not been told.",
    Reason.MODEL_REQUESTED: "The AI says that this needs a person's own answer.",
    Reason.PROVIDER_FAILED: "The model is unavailable.",
    Reason.KILL_SWITCH: "The kill switch stopped the AI.",
}


def why_no_draft(ending: Escalation) -> str:
    why = _WHY_NO_DRAFT.get(Reason(ending.reason), f"{ending.get_reason_display()}.")
    return f"{why} {ending.detail}".strip()


def why_stopped(ending: Escalation) -> str:
    """The detail, for a page that lists the problems that are left by itself."""
    return ending.detail.removesuffix(what_is_left(ending.summary)).strip()


def latest_diagnosis(diagnoses: list[Diagnosis]) -> Diagnosis | None:
    """Small talk and a request for a look-up do not say what the problem is."""
    return next((each for each in reversed(diagnoses) if each.decision not in INTERIM), None)


def notice(reason: Reason) -> Notice:
    return _NOTICES.get(reason, notices.HANDED_OFF)()


def summarise(session: Session, reason: Reason) -> dict[str, Any]:
    diagnoses = list(session.diagnoses.all())
    last = latest_diagnosis(diagnoses)
    chat = steps_before(session.its_ticket)
    exchanges = _exchanges_in_chat(chat) + _exchanges(session)
    citations = [step.citations for step in chat] + [diagnosis.citations for diagnosis in diagnoses]
    cited = {
        each["key"]: each["title"] for each in chain(*citations) if not ("url" in each or is_look_up(each))
    }
    return {
        "problem": (last and last.summary) or _in_the_customers_words(session),
        "advice": _ADVICE.get(reason, "The AI could not finish. Answer it yourself."),
        "diagnosis": last and fields_of(last, _DIAGNOSIS_FIELDS),
        "problems": [fields_of(each, "summary problem_type kind outcome") for each in session.problems.all()],
        "questions": [
            {"question": said, "answer": answer}
            for kind, said, answer in exchanges
            if kind in (Kind.QUESTION, Kind.FOLLOW_UP)
        ],
        "solutions": [
            {"solution": said, "answer": answer}
            for kind, said, answer in exchanges
            if kind in (Kind.SOLUTION, Kind.ANSWER)
        ],
        "tool_calls": [
            {
                "id": call.pk,
                "tool": call.tool_key,
                "action": call.action,
                "source": call.source,
                "arguments": call.arguments,
                "status": call.status,
                "outcome": _outcome(call),
            }
            for call in session.tool_calls.exclude(source=ToolCall.Source.WATCH)
        ],
        "steps": [
            {
                "runbook": str(walk.version),
                "called_runbook": record.called_runbook,
                "id": record.step_id,
                "kind": record.kind,
                "text": _truncate(record.step.title),
                "outcome": record.outcome,
                "answer": record.given,
                "quote": record.quote,
                "due_at": record.due_at and record.due_at.isoformat(),
            }
            for walk in session.walks.select_related("version__runbook")
            for record in walk.steps.all()
        ],
        "articles": [{"key": key, "title": title} for key, title in cited.items()],
    }


def problems_left(summary: dict[str, Any]) -> list[str]:
    left = [each for each in summary["problems"] if each["outcome"] == Phase.HANDED_OFF]
    return [each["summary"] or each["problem_type"] for each in left]


def what_is_left(summary: dict[str, Any]) -> str:
    """It goes without saying on a ticket that has one problem. An old summary lists none."""
    left = problems_left(summary) if len(summary.get("problems", [])) > 1 else []
    return "\n".join(f"Still open: {_truncate(problem)}" for problem in left)


def _outcome(call: ToolCall) -> str:
    if call.source == ToolCall.Source.CHECK and call.finished_at:
        return f"Check {call.verdict}. {call.error}".strip()
    return f"{call.get_status_display()}. {call.error}".strip()


def _in_the_customers_words(session: Session) -> str:
    subject, body = session.its_ticket.subject, access.public_messages(session.its_ticket).earliest("id").body
    return _truncate(body if body.startswith(subject) else f"{subject}: {body or '(sent attachments)'}")


def _exchanges(session: Session) -> list[tuple[str, str, str]]:
    """Returns the kind and the text of each AI message, with whatever the customer wrote next."""
    spoken: list[tuple[Interaction, list[str]]] = []
    for interaction in session.interactions.exclude(message=None).select_related("message"):
        if interaction.kind != Kind.CUSTOMER_MESSAGE:
            spoken.append((interaction, []))
        elif spoken:
            spoken[-1][1].append(interaction.text)
    return [(said.kind, _truncate(said.text), _truncate("\n".join(answers))) for said, answers in spoken]


def _exchanges_in_chat(steps: list[ChatStep]) -> list[tuple[str, str, str]]:
    kinds: dict[str, Kind] = {ChatStep.Kind.QUESTION: Kind.QUESTION, ChatStep.Kind.SOLUTION: Kind.SOLUTION}
    replies = {
        step.data.get("prompt_id"): step.text_in("en")
        for step in steps
        if step.kind == ChatStep.Kind.CUSTOMER
    }
    return [
        (kinds[step.kind], _truncate(step.text_in("en")), _truncate(replies.get(step.pk, "")))
        for step in steps
        if step.kind in kinds
    ]


def _truncate(text: str) -> str:
    return Truncator(text).chars(600)
