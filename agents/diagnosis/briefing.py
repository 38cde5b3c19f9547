"""Gathers what the reasoner may see: public messages and public articles, and nothing else."""

from itertools import zip_longest

from agents.diagnosis.memory import Memory
from agents.diagnosis.schema import Brief, Said
from agents.models import Session
from knowledge.retrieval import Hit, retrieve
from tickets import access
from tickets.models import Message, Party

MOST_MESSAGES = 24


def read_thread(session: Session) -> list[Message]:
    return list(access.public_messages(session.ticket))


def brief(session: Session, memory: Memory, thread: list[Message]) -> Brief:
    ticket = session.ticket
    shown = thread[:1] + thread[1:][-(MOST_MESSAGES - 1) :]
    conversation = [
        Said(
            each.author_role,
            each.body,
            each.author_role == Party.CUSTOMER and each.pk > session.read_message_id,
        )
        for each in shown
    ]
    new = [said.text for said in conversation if said.is_new]
    is_reply = bool(new and session.read_message_id)

    written = [said.text for said in conversation if said.author == Party.CUSTOMER]
    if not " ".join(written[0].split()).startswith(ticket.subject):
        written.insert(0, ticket.subject)
    found = retrieve(product=ticket.product, query="\n".join(written), keep=memory.cited)
    # A long first message would drown a reply that turns to something else.
    for_reply = retrieve(product=ticket.product, query="\n".join(new), limit=2) if is_reply else []
    searched = retrieve(product=ticket.product, query=memory.search_query) if memory.search_query else []

    return Brief(
        product=ticket.product.name,
        category=ticket.category.name if ticket.category else "",
        subject=ticket.subject,
        conversation=conversation,
        left_out=len(thread) - len(shown),
        articles=_merge(searched, found + for_reply),
        newest_match=for_reply[0] if for_reply else None,
        is_reply=is_reply,
        problem_type=memory.problem_type,
        confidence=memory.confidence,
        solutions_given=len(memory.solutions),
        may_search=not (memory.search_query or memory.faults),
        faults=memory.faults,
    )


def _merge(*rankings: list[Hit]) -> list[Hit]:
    """Taking from each ranking in turn, with each article once."""
    merged: dict[str, Hit] = {}
    for rank in zip_longest(*rankings):
        for hit in filter(None, rank):
            merged.setdefault(hit.key, hit)
    return list(merged.values())
