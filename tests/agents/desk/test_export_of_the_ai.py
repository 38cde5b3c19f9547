"""A customer's export holds nothing of the AI's work that the desk keeps from customers."""

import io
import json
from zipfile import ZipFile

from agents.models import Diagnosis, ToolCall

PRIVATE = "flagged for fraud, shares a card with bob@example.org"


def test_tools_results_and_what_was_made_of_them_are_left_out(ticket, signed_in, admin):
    session = ticket.sessions.get()

    def diagnose(summary):
        numbers = {"confidence": 0.9, "threshold_high": 0.8, "threshold_low": 0.4}
        return Diagnosis.objects.create(session=session, problem_type="paused", summary=summary, **numbers)

    diagnosis = diagnose("Files do not sync.")
    for risk, arguments in [("low", {"note": PRIVATE}), ("medium", {"device": "laptop"})]:
        ToolCall.objects.create(
            session=session,
            diagnosis=diagnosis,
            tool_key=f"{risk}_tool",
            risk=risk,
            arguments=arguments,
            status="succeeded",
            justification=PRIVATE,
            result={"note": PRIVATE},
        )
    diagnose(f"The account is {PRIVATE}.")

    response = signed_in(admin).post(f"/desk/customers/{ticket.requester_id}/", {"action": "export"})

    text = ZipFile(io.BytesIO(response.getvalue())).read("data.json").decode()
    [exported] = json.loads(text)["ai"]["sessions"]
    assert PRIVATE not in text
    assert [(each["problem_type"], each["summary"]) for each in exported["diagnoses"]] == [
        ("paused", "Files do not sync."),
        ("paused", None),
    ]
    assert [(each["tool_key"], each["arguments"]) for each in exported["tool_calls"]] == [
        ("low_tool", None),
        ("medium_tool", {"device": "laptop"}),
    ]
