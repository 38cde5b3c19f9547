"""Has the model translate what the customer is about to read of an admin's words, for all customers."""

from itertools import islice

from django.conf import settings

from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import KeepTranslations, Result
from agents.diagnosis.transitions import Event
from agents.diagnosis.translations import needs
from agents.diagnosis.translations.checks import errors_in
from agents.models import Translation
from agents.models.translations import digest_of, language_of, tidied
from agents.reasoners.base import Failure, ReasonerError
from agents.reasoners.translation import TranslateTask

MOST_RETRIES = 2
ABOUT = (
    "An admin wrote these for the product's customers. Each is a troubleshooting step, an answer on a button "
    "to the question before it, help with that question, what a tool does, or the name of a problem."
)


def run(context: TicketContext) -> Result:
    missing = needs.missing(context)  # Another worker may have stored some since.
    texts = _ask(context, [text for passage in missing.values() for text in passage])
    if not texts:
        context.memory.untranslated += missing
        return Result(Event.TRANSLATED)
    rest = iter(texts)
    rows = [_checked(context, each, list(islice(rest, len(each)))) for each in missing.values()]
    return Result(Event.TRANSLATED, KeepTranslations(rows))


def _ask(context: TicketContext, originals: list[str]) -> list[str]:
    """Returns nothing if the model cannot help. The author's words serve the customer better than a wait."""
    if not originals or settings.REASONER == "local":
        return []
    language, guidance = language_of(context.ticket), context.ticket.product.guidance
    task = TranslateTask(originals, language, about=ABOUT, are_public=True, guidance=guidance)
    try:
        texts = context.turn.ask(task).output.translations
    except ReasonerError as error:
        if error.failure == Failure.TRANSIENT and context.session.failed_tries < MOST_RETRIES:
            raise
        return []
    return list(map(tidied, texts)) if len(texts) == len(originals) else []


def _checked(context: TicketContext, originals: list[str], texts: list[str]) -> Translation:
    """One that fails is stored too, so that it is not paid for again and an admin can correct it."""
    return Translation(
        product_id=context.ticket.product_id,
        language=language_of(context.ticket),
        digest=digest_of(originals),
        originals=originals,
        texts=texts,
        author=Translation.Author.MODEL,
        error=" ".join(error for _, error in errors_in(originals, texts)),
    )
