"""A file leaves as a download that no browser will run, or as a picture that we have drawn ourselves."""

from django.contrib.auth.decorators import login_required
from django.core.files import File
from django.db.models.fields.files import FieldFile
from django.http import FileResponse, Http404, HttpResponse
from django.views.decorators.http import require_safe

from support import pictures
from support.models import SignedInRequest
from support.visits import open_to_widget
from tickets import access
from tickets.models import Attachment

THUMBNAIL_SIDE = 480
INERT = {"X-Content-Type-Options": "nosniff", "Cross-Origin-Resource-Policy": "same-origin"}


def as_download(file: FieldFile, *, name: str) -> FileResponse:
    return FileResponse(
        _open(file),
        as_attachment=True,
        filename=name,
        content_type="application/octet-stream",
        headers=INERT
        | {"Content-Security-Policy": "default-src 'none'; sandbox", "Cache-Control": "private, no-store"},
    )


@open_to_widget
@require_safe
@login_required
def download(request: SignedInRequest, attachment_id: int) -> FileResponse:
    attachment = access.get_attachment(request.user, attachment_id)
    return as_download(attachment.file, name=attachment.name)


@open_to_widget
@require_safe
@login_required
def picture(request: SignedInRequest, attachment_id: int, longest_side: int) -> HttpResponse:
    attachment = access.get_attachment(request.user, attachment_id)
    if attachment.kind != Attachment.Kind.IMAGE:
        raise Http404
    with _open(attachment.file) as file:
        jpeg = pictures.redraw(file, longest_side=longest_side)
    if jpeg is None:
        raise Http404
    headers = INERT | {"Cache-Control": "private, max-age=86400"}
    return HttpResponse(jpeg, content_type="image/jpeg", headers=headers)


def _open(file: FieldFile) -> File:
    try:
        return file.open("rb")
    except FileNotFoundError:
        raise Http404("The file is no longer in the storage.") from None
