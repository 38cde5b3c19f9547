"""What the API does not promise of structured output."""

import json

import pytest
from pydantic import ValidationError

from agents.chats.helpdesk.specialists import Classification
from agents.chats.helpdesk.supervisor import Choice
from tests.agents.driving import proposal, said_by_ai, session_of, work


def test_a_diagnosis_is_read_in_any_letter_case(claude, ticket):
    claude.script(proposal(severity="High", reading="NONE"))
    work()

    assert session_of(ticket).diagnoses.get().severity == "high"
    assert said_by_ai(ticket) == ["Choose Resume in the tray menu."]


def test_the_chats_choices_are_too_and_free_text_keeps_its_case():
    choice = {"action": "Retry_KB", "query": "ABORT", "citations": [], "reply": None}
    classified = {"kind": "How_To", "category": "Billing", "severity": "LOW"}

    assert Choice.model_validate_json(json.dumps(choice)).model_dump() == choice | {"action": "retry_kb"}
    assert Classification.model_validate_json(json.dumps(classified)).kind == "how_to"
    with pytest.raises(ValidationError):
        Classification.model_validate_json(json.dumps(classified | {"kind": "howto"}))


def test_a_citation_is_asked_for_with_its_quote_first(claude, ticket):
    claude.script(proposal())
    work()

    citation = claude.requests[0]["output_config"]["format"]["schema"]["$defs"]["Citation"]
    assert list(citation["properties"]) == citation["required"] == ["quote", "article_key"]
