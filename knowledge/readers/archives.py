"""Zip archives, which is also what Word files and Excel workbooks are."""

import io
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from support import files, limits
from support.file_errors import BadFile, ErrorReport, Place

MOST_FILES = 20_000
TOO_MANY = f"It holds more than {MOST_FILES:,} files. Split it."
INFLATES = f"It unpacks to over the limit of {limits.IMPORT_BYTES // 2**20} MB. Split it."
DAMAGED = "The archive is damaged, or is not a zip file that can be read. Zip the folder again."
HAS_PASSWORD = "The archive has a password. Zip the folder again without one."

DIRECTORY_ENTRY = b"PK\x01\x02"
OLE_FILE = b"\xd0\xcf\x11\xe0"  # Office's old formats start so, and so does a file that has a password.
IS_ENCRYPTED, HAS_UTF8_NAME = 0x1, 0x800
OFFICE_FILES = {".docx", ".xlsx"}


def open_zip(content: bytes, place: Place) -> ZipFile:
    """Refuses an archive that is past the limits, before unpacking. Raises BadZipFile if it is no zip."""
    # Listing a million entries would itself take seconds, so they are roughly counted first.
    if content.count(DIRECTORY_ENTRY) > 5 * MOST_FILES:
        raise BadFile(place, TOO_MANY)
    archive = ZipFile(io.BytesIO(content))
    if sum(not member.is_dir() for member in archive.infolist()) > MOST_FILES:
        raise BadFile(place, TOO_MANY)
    if _unpacked_size(archive) > limits.IMPORT_BYTES:
        raise BadFile(place, INFLATES)
    return archive


@contextmanager
def unpacked(path: Path, report: ErrorReport) -> Iterator[Path]:
    """A temporary folder with the archive's files. Messages call that folder by the archive's name."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        report.rename(f"{folder}/", f"{path}/")
        try:
            _unpack(open_zip(files.read_bytes(path), Place(path)), folder, Place(path))
        except (BadZipFile, NotImplementedError, EOFError, OSError, ValueError, zlib.error) as error:
            raise BadFile(Place(path), DAMAGED) from error
        yield folder


def _unpack(archive: ZipFile, folder: Path, place: Place) -> None:
    size = _unpacked_size(archive)
    for member in archive.infolist():
        name = _name_of(member)
        if name.endswith("/"):
            continue
        if member.flag_bits & IS_ENCRYPTED:
            raise BadFile(place, HAS_PASSWORD)
        target = folder / _inside(name)
        if target.exists():
            raise BadFile(place, f"It holds “{name}” twice. Zip the folder again.")
        target.parent.mkdir(parents=True, exist_ok=True)
        # The zipfile module stops at the size that the archive states, so that size cannot lie.
        with archive.open(member) as packed, target.open("wb") as copy:
            shutil.copyfileobj(packed, copy)
        if target.suffix.lower() in OFFICE_FILES:
            with suppress(BadZipFile):  # Its own reader reports that.
                size += _unpacked_size(open_zip(target.read_bytes(), Place(target))) - member.file_size
            if size > limits.IMPORT_BYTES:
                raise BadFile(place, INFLATES)


def _inside(name: str) -> PurePosixPath:
    """The member's path, without the parts that would lead out of the archive's folder."""
    return PurePosixPath(*(part for part in name.split("/") if part not in ("", ".", "..")))


def _name_of(member: ZipInfo) -> str:
    # macOS writes UTF-8 names without saying so, and Windows PowerShell writes backslashes.
    name = member.filename
    if not member.flag_bits & HAS_UTF8_NAME:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _unpacked_size(archive: ZipFile) -> int:
    return sum(member.file_size for member in archive.infolist())
