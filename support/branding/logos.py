"""Only a logo's pixels are stored, so nothing else that its file held reaches a visitor."""

import hashlib
import io
from typing import IO

from django.core.exceptions import ValidationError
from django.db import transaction

from support import pictures
from support.models import Logo, Product, User

MOST_BYTES = 5 * 1024 * 1024
LONGEST_SIDE = 512


def redraw(file: IO[bytes]) -> bytes:
    """Returns the PNG that `set_logo` takes."""
    content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise ValidationError("A logo may have 5 MB at most.")
    if png := pictures.redraw_as_png(io.BytesIO(content), longest_side=LONGEST_SIDE):
        return png
    raise ValidationError("A logo must be a PNG, JPEG, GIF or WebP picture. Export an SVG as a PNG first.")


def stored(product: Product) -> bytes | None:
    content = Logo.objects.filter(product=product).values_list("content", flat=True).first()
    return bytes(content) if content else None


@transaction.atomic
def set_logo(*, product: Product, png: bytes | None, actor: User | None) -> bool:
    """None removes the logo. Returns whether anything changed. A command has no actor."""
    product.lock()
    if png == stored(product):
        return False
    if png:
        digest = hashlib.sha256(png).hexdigest()[:16]
        Logo.objects.update_or_create(product=product, defaults={"content": png, "digest": digest})
    else:
        Logo.objects.filter(product=product).delete()
    reason = "Changed the logo" if png else "Removed the logo"
    Product.history.bulk_history_create(
        [Product.objects.get(pk=product.pk)], update=True, default_user=actor, default_change_reason=reason
    )
    return True
