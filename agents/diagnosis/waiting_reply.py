"""The model's reply may wait for a check or a translation before it is sent, and a draft waits for staff."""

from agents.diagnosis.memory import Diagnose, Offer
from agents.diagnosis.work import Work
from agents.grounding.freshness import ArticleChanges


def drop_if_outdated(work: Work) -> None:
    """In a commit, before anything is sent. The model then writes it again from the articles of today."""
    memory = work.memory
    for reply in memory.replies:
        articles = ArticleChanges(reply.sources, product_id=work.ticket.product_id, reply=reply.with_quotes)
        if articles.is_outdated and memory.plan == Offer(solution=reply.text):
            memory.plan = Diagnose()
        elif articles.is_outdated and reply.text in memory.preface:
            memory.preface.remove(reply.text)
            # The question that it answered is read again.
            work.session.read_message_id = min(work.session.read_message_id, reply.read_before)


def forget_unless_waiting(work: Work) -> None:
    """Their articles may be long, and the session's memory is saved at every step."""
    memory = work.memory
    if work.session.drafts_reply and not work.session.is_active:
        return
    waiting = [*memory.preface, memory.plan.solution if isinstance(memory.plan, Offer) else ""]
    memory.replies = [reply for reply in memory.replies if reply.text and reply.text in waiting]
