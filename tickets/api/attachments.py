from typing import Any

from django.conf import settings
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request

from support import limits
from support.api.auth import caller
from support.api.inputs import BoundedListField, Input, Route, TextField, read_input
from support.api.parsers import BoundedJSONParser
from tickets import access
from tickets.attachments.serving import as_download
from tickets.models import Attachment

PARSERS = [BoundedJSONParser, MultiPartParser]
HOW_TO_SEND = "Send each file as a part named files, with a file name, in a multipart/form-data request."


class AttachmentSerializer(serializers.ModelSerializer[Attachment]):
    url = serializers.SerializerMethodField(help_text="Downloads it, with your token.")

    class Meta:
        model = Attachment
        fields = ["id", "name", "size", "kind", "url"]

    @extend_schema_field(OpenApiTypes.URI)
    def get_url(self, attachment: Attachment) -> str:
        return f"{settings.SITE_URL}/api/attachments/{attachment.pk}"


class WithFiles(Input):
    body = TextField(name="message", limit=limits.MESSAGE_CHARACTERS, default="", allow_blank=True)
    files = BoundedListField(
        child=serializers.FileField(allow_empty_file=True),
        max_length=limits.ATTACHMENTS_A_MESSAGE,
        error_messages={"max_length": "There are too many files; the limit is {max_length}."},
        help_text=f"Up to {limits.ATTACHMENTS_A_MESSAGE}, of {limits.ATTACHMENT_BYTES // 2**20} MB each.",
    )


def takes(plain: type[Input], with_files: type[Input]) -> dict[str, type[Input]]:
    return {BoundedJSONParser.media_type: plain, MultiPartParser.media_type: with_files}


def read_with_files(request: Request, plain: type[Input], with_files: type[Input]) -> dict[str, Any]:
    """A file that came in any other way is refused, or its sender would think that it had arrived."""
    fields = request.POST if request.FILES else request.data
    assert isinstance(fields, dict)  # the parsers give nothing else
    if set(request.FILES) - {"files"} or any(fields.get(name) for name in ("files", "attachments")):
        raise serializers.ValidationError({"files": [HOW_TO_SEND]})
    return read_input(request, with_files if request.FILES else plain)


class Download(Route):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # whatever type the client accepts

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, id: int) -> FileResponse:
        """Download an attachment of a message that you may see."""
        attachment = access.get_attachment(caller(request), id)
        return as_download(attachment.file, name=attachment.name)
