import io
from typing import Any

from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile
from django.core.files.uploadhandler import FileUploadHandler

from support import limits
from support.database import release_database

IMPORT_FIELD = "documents"


class LimitedUpload(FileUploadHandler):
    """Spools uploads to disk, but only measures those that are past a limit.

    The rest of the form is still read, so the action can refuse them by name and the page keep the text.
    Whatever is not an admin's import has the limits of attachments, under any field's name.
    """

    attachments = 0
    is_over_limit = False

    def handle_raw_input(self, *args: Any, **kwargs: Any) -> None:
        release_database()  # the body may take minutes to arrive

    def new_file(self, field_name: str, *args: Any, **kwargs: Any) -> None:
        super().new_file(field_name, *args, **kwargs)
        self.is_import = field_name == IMPORT_FIELD and bool(self.request and self.request.user.is_staff)
        self.attachments += not self.is_import
        self.is_over_limit |= self.attachments > limits.ATTACHMENTS_A_MESSAGE
        if self._is_discarding:
            self.file = UploadedFile(io.BytesIO())
        else:
            self.file = TemporaryUploadedFile("upload", self.content_type, 0, self.charset)
        # It is named afterwards, or Django would copy an extension of any length to the temporary file.
        self.file.name = self.file_name

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.is_over_limit |= not self.is_import and start + len(raw_data) > limits.ATTACHMENT_BYTES
        is_oversize_import = self.is_import and start >= limits.IMPORT_BYTES
        if not (self._is_discarding or is_oversize_import):
            self.file.write(raw_data)

    def file_complete(self, file_size: int) -> UploadedFile:
        self.file.seek(0)
        self.file.size = file_size
        return self.file

    @property
    def _is_discarding(self) -> bool:
        return self.is_over_limit and not self.is_import
