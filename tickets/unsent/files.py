"""The files of a post: those uploaded with it, and those that were kept from an earlier one."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext

from support import limits
from support.api.throttles import network_of
from support.errors import Conflict, Refused
from tickets.attachments.storing import Files, atomic_with_files, check_limits, clean_name, digest_of, store
from tickets.models import UnsentFile, UnsentForm
from tickets.strangers import quotas


class PostedFiles:
    """A form names each kept file that it shows, so a tab never sends one that its user cannot see."""

    def __init__(self, request: HttpRequest) -> None:
        self.request = request
        self.uploads = [
            (digest_of(file, clean_name(file.name)), file) for file in request.FILES.getlist("files")
        ]
        self.removed = set(request.POST.getlist("remove_file"))
        uploaded = {digest for digest, _ in self.uploads}
        self.kept = set(request.POST.getlist("kept_file")) - self.removed - uploaded
        self.digests = sorted(self.kept | uploaded)

    def keep(self, form: UnsentForm) -> None:
        """Raises `Refused`, and keeps none of the uploads, if they break a limit or cannot be stored."""
        form.files.filter(digest__in=self.removed).delete()
        if not self.uploads:
            return
        # An upload that is past a limit has arrived empty.
        check_limits([file for _, file in self.uploads])
        with atomic_with_files():
            had = set(form.files.values_list("digest", flat=True))
            new = {digest: file for digest, file in self.uploads if digest not in had}
            if form.user.is_stranger:  # A form's key is enough to keep files, so there may be no visit.
                form.user.network_address = network_of(self.request)
                quotas.take_room_for(list(new.values()), stranger=form.user)
            for digest, file in new.items():
                form.files.create(name=clean_name(file.name), digest=digest, file=store(file))
            if UnsentFile.objects.filter(form__user=form.user_id).count() > limits.UNSENT_FILES_A_USER:
                raise Refused(f"Only {limits.UNSENT_FILES_A_USER} unsent files can be kept.")

    @contextmanager
    def opened(self, kept: QuerySet[UnsentFile]) -> Iterator[Files]:
        rows = [row for row in kept.filter(digest__in=self.kept) if default_storage.exists(row.file.name)]
        if len(rows) < len(self.kept):
            raise Conflict(gettext("Not sent: a file that you attached is no longer here. Choose it again."))
        with ExitStack() as stack:
            earlier = [File(stack.enter_context(row.file.open()), row.name) for row in rows]
            yield [*earlier, *(file for _, file in self.uploads)]
