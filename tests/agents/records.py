from agents.models import Diagnosis, Interaction, ModelCall

CITATION = {"key": "sync_paused", "title": "Syncing is paused", "quote": "Choose <b>Resume</b>."}


def record_a_turn(session):
    """The rows that one diagnosis leaves behind, for tests of what shows them."""
    tokens = {"input_tokens": 1000, "cache_read_tokens": 2000, "output_tokens": 34, "budget_tokens": 1234}
    ModelCall.objects.create(session=session, purpose="diagnose", model="scripted", seconds=1.5, **tokens)
    Interaction.objects.create(
        session=session, kind="customer_message", message=session.ticket.messages.first()
    )
    return Diagnosis.objects.create(
        session=session,
        problem_type="sync_paused",
        summary="Syncing has been paused.",
        severity="medium",
        confidence=0.8,
        citations=[CITATION],
        model="scripted",
        band="high",
        threshold_high=0.75,
        threshold_low=0.4,
        decision="proceed",
    )
