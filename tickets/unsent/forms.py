import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from django.contrib import messages
from django.core import signing
from django.db.models import Exists, Model, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.functional import cached_property
from django.utils.translation import gettext

from support import limits
from support.errors import Refused
from support.models import User
from support.visits import visit_of
from tickets.attachments.storing import Files, atomic_with_files
from tickets.models import UNFINISHED, IdempotencyKey, Message, UnsentFile, UnsentForm
from tickets.models.unsent import EMPTY_NOTE, HAS_UNSENT, KEY_SALT, TYPED
from tickets.unsent.files import PostedFiles

CONTENT = (*TYPED, "product", "category", "email")
KEPT = (*CONTENT, "for_staff", "mode", "read", "awaits_customer", "score")
KEPT_FOR = timedelta(days=14)  # in static/unsent.js too
RECENTLY = timedelta(minutes=10)


def for_page(request: HttpRequest, page: str = "", *, writer: User | None = None) -> UnsentForm:
    """What was last left unsent on a page, or else a blank form.

    By default that is this page, and the signed-in user's. A link in a mail stands for its `writer`.
    """
    where: dict[str, Any] = {"user_id": (writer or request.user).pk, "page": page or request.path}
    where["product_id"] = _widgets_product_id(request)
    may_have_some = writer or visit_of(request) or request.session.get(HAS_UNSENT)
    kept = list(UnsentForm.objects.filter(**where).order_by("-updated_at")) if may_have_some else []
    if not kept:
        return UnsentForm(**where)
    # Two tabs may each have left one. An empty box hides no text, and no text takes the box off Note.
    form = next((each for each in kept if each.fields != EMPTY_NOTE), kept[0])
    if kept[0].fields == EMPTY_NOTE:
        form.fields |= EMPTY_NOTE
    return form


def unanswered_messages() -> QuerySet[Message]:
    """Lists messages that no later one follows, on unfinished tickets. A note answers only notes."""
    answers = Q(internal=False) | Q(internal=OuterRef("internal"))
    later = Message.objects.filter(answers, ticket=OuterRef("ticket"), pk__gt=OuterRef("pk"))
    return Message.objects.filter(~Exists(later), Q(ticket__status__in=UNFINISHED) | Q(internal=True))


def delete_expired() -> None:
    UnsentForm.objects.filter(updated_at__lt=timezone.now() - KEPT_FOR).delete()


class PostedForm:
    """The text and files of one post.

    A post with no key belongs to `page` and `writer`: by default, its own address and the signed-in user.
    """

    def __init__(self, request: HttpRequest, page: str = "", *, writer: User | None = None) -> None:
        self.request, self.product_id = request, _widgets_product_id(request)
        self.fields = {name: request.POST.get(name, "") for name in KEPT if name in request.POST}
        try:
            signed = signing.loads(request.POST.get("form_key", ""), salt=KEY_SALT)
        except signing.BadSignature:
            page = page or request.path
            key = uuid5(NAMESPACE_URL, f"{self.product_id or ''}{page}")
            signed = [(writer or request.user).pk, key, page, ""]
        self.user_id, self.key, self.page, self.shown_at = signed

    @property
    def has_key(self) -> bool:
        return bool(self.shown_at)

    @property
    def seen_at(self) -> datetime | None:
        """How new the page was on which the text was typed. A post with no key does not say."""
        return self._shown_when_typed() if self.has_key else None

    @cached_property
    def files(self) -> PostedFiles:
        return PostedFiles(self.request)

    def send(
        self, create: Callable[[Files], Model], *, to: str, unanswered: QuerySet[Any] | None = None
    ) -> int:
        """Returns the id of what `create` makes of the form, or already made. `to` names where it goes."""
        if sum(len(value.encode()) for value in self.fields.values()) > limits.REQUEST_BYTES:
            raise Refused(limits.REQUEST_TOO_LARGE)

        digest = self._digest(to)  # which reads the uploads, so it comes before any lock
        with atomic_with_files():
            sent = self._lock_key(digest) if self.has_key else None
            if sent and sent.created_id and self._repeats(sent, unanswered):
                created_id = sent.created_id
                messages.info(self.request, gettext("You had already sent that, so it was not sent again."))
            else:
                with self.files.opened(UnsentFile.objects.filter(form__in=self._stored())) as files:
                    created_id = create(files).pk
                if sent:
                    sent.created_id, sent.created_at = created_id, timezone.now()
                    sent.save()
            self.discard()
        return created_id

    def keep(self, **changes: str) -> UnsentForm:
        """Stores the form for the next time that its page is shown."""
        fields = self.fields | changes
        if not (self.files.digests or any(fields.get(name, "").strip() for name in TYPED)):
            self.discard()
            return self.start_again()
        form = self._store(fields)
        try:
            self.files.keep(form)
        except Refused:
            messages.warning(self.request, gettext("Your files could not be kept. Choose them again."))
        return form

    def start_again(self) -> UnsentForm:
        """Replaces this form with an empty one. A box that was set to Note stays so."""
        if self.fields.get("mode") == "note":
            return self._store(EMPTY_NOTE)
        return UnsentForm(user_id=self.user_id, page=self.page)

    def discard(self) -> None:
        self._stored().delete()

    def _lock_key(self, digest: str) -> IdempotencyKey:
        """A twin request waits on this row until this one commits."""
        sent, _ = IdempotencyKey.objects.select_for_update().get_or_create(
            user_id=self.user_id, key=f"form:{digest}", defaults={"request_digest": digest}
        )
        return sent

    def _repeats(self, sent: IdempotencyKey, unanswered: QuerySet[Any] | None) -> bool:
        """Tells a form that is sent again from the same words sent on purpose.

        The same content is a repeat if it was typed on a page from before it was first sent: a second click,
        Back, or another tab. From a newer page it is one only while the first is recent and `unanswered`.
        """
        is_recent = sent.created_at > timezone.now() - RECENTLY
        is_waiting = is_recent and unanswered is not None and unanswered.filter(pk=sent.created_id).exists()
        return is_waiting or self._shown_when_typed() < sent.created_at

    def _shown_when_typed(self) -> datetime:
        """Live updates make a page newer than its form. `typed_at` is the last one before the typing."""
        shown_at = datetime.fromisoformat(self.shown_at)
        with suppress(ValueError, TypeError):
            return max(shown_at, datetime.fromisoformat(self.request.POST.get("typed_at", "")))
        return shown_at

    def _stored(self) -> QuerySet[UnsentForm]:
        return UnsentForm.objects.filter(user=self.user_id, key=self.key)

    def _store(self, fields: dict[str, str]) -> UnsentForm:
        storable = {name: limits.UNSTORABLE.sub("\ufffd", value) for name, value in fields.items()}
        values = {
            "page": self.page,
            "product_id": self.product_id,
            "fields": storable,
            "updated_at": timezone.now(),
        }
        form, is_new = UnsentForm.objects.update_or_create(
            user_id=self.user_id, key=self.key, defaults=values
        )
        if is_new:
            _delete_surplus(self.user_id)
        if self.request.user.pk == self.user_id and not self.request.session.get(HAS_UNSENT):
            self.request.session[HAS_UNSENT] = True
        return form

    def _digest(self, to: str) -> str:
        content = [self.fields.get(name, "").strip() for name in CONTENT]
        return hashlib.sha256(json.dumps([to, content, self.files.digests]).encode()).hexdigest()


def _widgets_product_id(request: HttpRequest) -> int | None:
    visit = visit_of(request)
    return visit.product.pk if visit else None


def _delete_surplus(user_id: int) -> None:
    """Empty boxes are counted apart, so that a day of adding notes pushes out no text."""
    forms = UnsentForm.objects.filter(user=user_id).order_by("-updated_at")
    for alike in (forms.filter(fields=EMPTY_NOTE), forms.exclude(fields=EMPTY_NOTE)):
        forms.filter(pk__in=alike.values("pk")[limits.UNSENT_FORMS_A_USER :]).delete()
