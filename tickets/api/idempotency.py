import hashlib
import json
from collections.abc import Callable

from django.db.models import Model
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from support import limits
from support.api.auth import caller
from support.errors import Conflict
from tickets.attachments.storing import atomic_with_files, digest_of
from tickets.models import IdempotencyKey

HEADER = OpenApiParameter(
    "Idempotency-Key",
    location=OpenApiParameter.HEADER,
    description="Repeating a request with the same key within 24 hours creates nothing new.",
)


def create_once(request: Request, create: Callable[[], Model]) -> int:
    """The id of what this request creates, or of what it created the first time that it was sent."""
    if HEADER.name not in request.headers:
        return create().pk
    key = limits.clean_text(request.headers[HEADER.name], name=HEADER.name, limit=255)
    digest = _digest(request)
    # A twin request waits on the key's unique index until this one commits, and a refusal frees the key.
    with atomic_with_files():
        IdempotencyKey.objects.expired().filter(user=caller(request), key=key).delete()
        record, _ = IdempotencyKey.objects.get_or_create(
            user=caller(request), key=key, defaults={"request_digest": digest}
        )
        if record.request_digest != digest:
            raise Conflict(f"This {HEADER.name} was already used for a different request.")
        if record.created_id is None:
            record.created_id = create().pk
            record.save(update_fields=["created_id"])
        return record.created_id


def _digest(request: Request) -> str:
    """Hashes the fields and files, not the raw body: a client picks a new multipart boundary each time."""
    assert isinstance(request.data, dict)
    sent = dict(request.data.items())
    if request.FILES:
        sent["files"] = [[file.name, digest_of(file)] for file in request.FILES.getlist("files")]
    return hashlib.sha256(json.dumps([request.path, sent], sort_keys=True).encode()).hexdigest()
