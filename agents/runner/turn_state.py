"""All that a turn must know before it goes on, read with its session in one statement."""

from dataclasses import dataclass, fields

from django.db import connection

from agents.models import Session
from agents.reasoners.base import Failure

# Written out, because it runs three times a turn and the ORM takes longer to compose it than to run it.
_SQL = """
    SELECT s.*,
        EXISTS (SELECT 1 FROM policies_killswitch WHERE "on") AS kill_switch_is_on,
        (SELECT mode FROM support_product WHERE id = %s) AS product_mode,
        COALESCE((
            SELECT id FROM tickets_message WHERE ticket_id = s.ticket_id AND author_role = 'customer'
            ORDER BY id DESC LIMIT 1
        ), 0) AS last_written_id,
        (SELECT COUNT(*) FROM agents_modelcall WHERE session_id = s.id AND failure <> %s) AS calls_used,
        (SELECT COALESCE(SUM(budget_tokens), 0) FROM agents_modelcall WHERE session_id = s.id) AS tokens_used,
        EXISTS (
            SELECT 1 FROM agents_toolcall c JOIN agents_session other ON other.id = c.session_id
            WHERE other.ticket_id = s.ticket_id
        ) AS ticket_has_tool_calls,
        EXISTS (SELECT 1 FROM agents_walk WHERE session_id = s.id) AS has_walks,
        EXISTS (SELECT 1 FROM agents_chat WHERE ticket_id = s.ticket_id) AS ticket_has_chats,
        EXISTS (
            SELECT 1 FROM agents_diagnosis d JOIN agents_session other ON other.id = d.session_id
            WHERE other.ticket_id = s.ticket_id
        ) AS ticket_was_diagnosed,
        EXISTS (
            SELECT 1 FROM tickets_ticket t JOIN tickets_ticket other ON other.requester_id = t.requester_id
            WHERE t.id = s.ticket_id AND other.id <> t.id AND other.product_id = t.product_id
        ) AS customer_has_other_tickets
    FROM agents_session s
    WHERE s.id = %s AND s.fence = %s AND s.ended_at IS NULL
"""


@dataclass(frozen=True)
class TurnState:
    kill_switch_is_on: bool
    product_mode: str | None
    last_written_id: int  # of the customer's messages
    calls_used: int  # A call that met an outage is not counted, since the time for retries caps those.
    tokens_used: int
    # Most sessions have none of these, which spares a step from looking for each.
    ticket_has_tool_calls: bool
    has_walks: bool
    ticket_has_chats: bool
    ticket_was_diagnosed: bool
    customer_has_other_tickets: bool


def reload(session: Session, *, fence: int, product_id: int | None, lock: bool) -> TurnState | None:
    """Reads the session afresh, in place. None if it has ended, or another worker has claimed it."""
    sql = _SQL + ("FOR NO KEY UPDATE" if lock and connection.features.has_select_for_update else "")
    row = next(iter(Session.objects.raw(sql, [product_id, Failure.TRANSIENT.value, session.pk, fence])), None)
    if row is None:
        return None
    standing = TurnState(**{field.name: vars(row).pop(field.name) for field in fields(TurnState)})
    vars(session).update(vars(row))  # which also forgets its related rows, as refresh_from_db does
    return standing
