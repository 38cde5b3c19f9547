"""Staff say whether a diagnosis was right. `seen` is the id of its mark's event on their page, or 0."""

from django.db import transaction
from django.utils.text import Truncator

from agents.diagnosis.decision import INTERIM
from agents.models import Diagnosis, Mark
from knowledge.former_keys import FormerKeys
from knowledge.models import Article
from support.errors import Refused
from support.models import User
from tickets import access
from tickets import actions as desk
from tickets.actions import refuse_if_missed
from tickets.models import Event, Party

Verdict = Mark.Verdict


@transaction.atomic
def mark(
    *,
    diagnosis: Diagnosis,
    actor: User,
    verdict: Verdict,
    article: Article | None = None,
    seen: int | None = None,
) -> None:
    """`article` is the right one, and settles the verdict."""
    earlier = _lock_mark(diagnosis, actor, seen)
    if diagnosis.decision in INTERIM:
        raise Refused("This diagnosis only answered small talk or asked for a look-up, so it takes no mark.")
    if diagnosis.session.only_reads:
        raise Refused("This diagnosis only read a reply to a resolved ticket, so it takes no mark.")
    if article and article.product_id != diagnosis.session.its_ticket.product_id:
        raise Refused("That article belongs to another product.")
    if article:
        is_cited = article.key in keys_now(diagnosis, [each["key"] for each in diagnosis.citations[:1]])
        verdict, article = (Verdict.RIGHT, None) if is_cited else (Verdict.WRONG, article)
    if earlier and (earlier.verdict, earlier.article) == (verdict, article):
        return
    said = f"wrong, and the right article is “{article}”" if article else verdict.label.lower()
    event = _note(diagnosis, Event.Kind.MARKED, actor, f"{diagnosis} as {said}")
    Mark.objects.update_or_create(
        diagnosis=diagnosis, defaults={"verdict": verdict, "article": article, "actor": actor, "event": event}
    )


@transaction.atomic
def unmark(*, diagnosis: Diagnosis, actor: User, seen: int | None = None) -> None:
    if earlier := _lock_mark(diagnosis, actor, seen):
        earlier.delete()
        _note(diagnosis, Event.Kind.UNMARKED, actor, str(diagnosis))


def keys_now(diagnosis: Diagnosis, keys: list[str]) -> list[str]:
    """Returns the current keys of the articles that had these keys when the diagnosis was made."""
    former = FormerKeys(diagnosis.session.its_ticket.product_id)
    return [former.key_now(key, at=diagnosis.created_at) for key in keys]


def _lock_mark(diagnosis: Diagnosis, actor: User, seen: int | None) -> Mark | None:
    access.require_team(actor)
    desk.lock(diagnosis.session.its_ticket)
    earlier = Mark.objects.filter(diagnosis=diagnosis).first()
    if earlier:
        refuse_if_missed(Event.objects.filter(pk=earlier.event_id), actor, seen)
    return earlier


def _note(diagnosis: Diagnosis, kind: Event.Kind, actor: User, detail: str) -> Event:
    shown = Truncator(detail).chars(300)
    return desk.record(diagnosis.session.its_ticket, kind, actor=actor, role=Party.STAFF, detail=shown)
