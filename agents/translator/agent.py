"""Translates a reply in one model call, and a thread a few messages at a time."""

from collections.abc import Iterable
from typing import Any

from agents.errors import HandOff
from agents.grounding.evidence import Evidence
from agents.grounding.links import foreign_links
from agents.models import Session, Status, TranslationRequest
from agents.reasoners.prompt_text import LONGEST_TEXT
from agents.reasoners.translation import TranslateTask
from agents.runner import Turn
from agents.subjects import Subject
from agents.translator import actions, masking
from tickets.models import HandoffReason, Message

MESSAGES_A_CALL = 20


class TranslatorAgent:
    def __init__(self, turn: Turn) -> None:
        self.turn, self.session = turn, turn.session

    def step(self) -> None:
        request = self.session.translation_request
        if request.reply:
            self._translate_reply(request)
        elif batch := _one_calls_worth(actions.untranslated(request.ticket)[:MESSAGES_A_CALL]):
            self._translate_messages(request, batch)
        else:
            with self.turn.commit():
                _end(self.session, Status.RESOLVED)

    def _translate_reply(self, request: TranslationRequest) -> None:
        masked, hidden = masking.mask(request.reply)
        task = TranslateTask(
            [masked],
            request.language,
            about="A reply from the support team to a customer.",
            are_public=True,  # It is masked already, and redaction would take a placeholder for a secret.
            guidance=request.ticket.product.guidance,
        )
        (translated,) = self._ask(task)
        if not all(placeholder in translated for placeholder in hidden):
            raise HandOff(HandoffReason.UNUSABLE_OUTPUT, "It left out an address or a secret.")
        differences = [*_only_in(translated, other=masked), *_only_in(masked, other=translated)]
        with self.turn.commit():
            translation = masking.unmask(translated, hidden)
            _end(self.session, Status.RESOLVED, translation=translation, differences=differences)

    def _translate_messages(self, request: TranslationRequest, messages: list[Message]) -> None:
        texts = [message.body_in(request.language) for message in messages]
        ticket = request.ticket
        if messages[0] == ticket.messages.first() and not texts[0].startswith(ticket.subject):
            texts[0] = f"{ticket.subject}\n\n{texts[0]}"
        about = "Messages between a customer and the support desk, for a colleague to read."
        translations = self._ask(TranslateTask(texts, request.language, about))
        with self.turn.commit(other_ticket_id=ticket.pk):
            for message, text, translation in zip(messages, texts, translations, strict=True):
                if translation.split() != text.split():
                    Message.objects.filter(pk=message.pk).update(translation=translation)
            self.session.read_message_id = messages[-1].pk

    def _ask(self, task: TranslateTask) -> list[str]:
        translations = self.turn.ask(task).output.translations
        if len(translations) != len(task.texts) or not all(translations):
            raise HandOff(HandoffReason.UNUSABLE_OUTPUT, "It did not give one translation for each text.")
        return translations


def _one_calls_worth(messages: Iterable[Message]) -> list[Message]:
    """The answer is as long as the question, and has to fit the model's limit."""
    batch: list[Message] = []
    length = 0
    for message in messages:
        length += len(message.body)
        if batch and length > LONGEST_TEXT:
            break
        batch.append(message)
    return batch


def _only_in(text: str, *, other: str) -> list[str]:
    """Staff cannot read the translation, so code compares its links and figures for them."""
    return [*foreign_links(text, [other]), *Evidence(trusted=[other]).unsupported_figures(text)]


def _end(session: Session, status: Status, **result: Any) -> None:
    TranslationRequest.objects.filter(session=session).update(**result)
    session.move_to(status)
    session.save()


def _give_up(session: Session, reason: HandoffReason, detail: str) -> None:
    _end(session, Status.CANCELLED, failure=f"{reason.label}. {detail}".strip())


TRANSLATION = Subject(
    give_up=_give_up, product_id=lambda session: session.translation_request.ticket.product_id
)
