"""A backup is a folder that either database can write, and either can read. docs/backups.md describes it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.files.storage import FileSystemStorage, Storage, default_storage
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import FileField
from django.utils import timezone
from pydantic import AwareDatetime, BaseModel, ValidationError

from support.backups import tables
from support.database import snapshot
from support.errors import Refused
from support.models import Product, User


class Manifest(BaseModel):
    taken_at: AwareDatetime
    migrations: list[str]
    tables: dict[str, tables.Extent]
    missing_files: set[str]


def holds_data() -> bool:
    """Migrations make neither, and all other data depends on one."""
    return User.objects.exists() or Product.objects.exists()


def write(folder: Path) -> Manifest:
    folder.mkdir(mode=0o700)
    try:
        (folder / "tables").mkdir()
        (folder / "secret_key").write_text(settings.SECRET_KEY)
        with snapshot():
            manifest = Manifest(
                taken_at=timezone.now(),
                migrations=_migrations(),
                tables={name: tables.dump(model, folder) for name, model in tables.by_name().items()},
                missing_files=_copy_files(default_storage, FileSystemStorage(folder / "files")),
            )
        # Last, so that a backup which was cut short cannot pass for a whole one.
        (folder / "manifest.json").write_text(manifest.model_dump_json(indent=1))
    except BaseException:
        shutil.rmtree(folder)
        raise
    return manifest


def lost_files(manifest: Manifest) -> set[str]:
    """Those left out that a row still names, so no erasure explains them."""
    return manifest.missing_files.intersection(_file_names()) if manifest.missing_files else set()


@contextmanager
def restoring(folder: Path) -> Iterator[Manifest]:
    """The rows commit together with whatever the block does to them."""
    manifest, key = _read_manifest(folder), (folder / "secret_key").read_text()
    key_is_set = bool(os.environ.get("SECRET_KEY", "").strip())
    if key_is_set and key != settings.SECRET_KEY:
        raise Refused(
            "SECRET_KEY is not the backup's, so replies to earlier mail would lose their tickets. "
            f"Set it to the text of {folder / 'secret_key'}."
        )
    with transaction.atomic():
        if holds_data():
            raise Refused("This database already has users or products. Restore into an empty one.")
        for name, model in tables.by_name().items():
            tables.replace(model, folder, manifest.tables[name])
        connection.check_constraints()
        if lost := _copy_files(FileSystemStorage(folder / "files"), default_storage) - manifest.missing_files:
            raise Refused(f"The backup has lost {len(lost):,} of its files, such as files/{min(lost)}.")
        yield manifest
        if not key_is_set:
            (settings.DATA_DIR / "secret_key").write_text(key)


def _read_manifest(folder: Path) -> Manifest:
    try:
        manifest = Manifest.model_validate_json((folder / "manifest.json").read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValidationError):
        raise Refused(f"{folder} is not a whole backup: its manifest.json is missing or damaged.") from None
    if manifest.migrations != _migrations() or manifest.tables.keys() != tables.by_name().keys():
        raise Refused("The backup is from another version of Proofdesk. Restore with that one, then upgrade.")
    return manifest


def _migrations() -> list[str]:
    return [f"{app}.{name}" for app, name in MigrationLoader(None).graph.leaf_nodes()]


def _copy_files(source: Storage, target: Storage) -> set[str]:
    """Gives the names that the source lacks. A stored file never changes, so it needs no snapshot."""
    missing = set()
    for name in _file_names():
        try:
            file = source.open(name)
        except FileNotFoundError:
            missing.add(name)
            continue
        with file:
            if target.exists(name) and target.size(name) == file.size:
                continue  # a move to another database may keep its storage
            target.delete(name)  # what a restore that was killed left of it
            target.save(name, file)
    return missing


def _file_names() -> Iterator[str]:
    for model in tables.by_name().values():
        for field in model._meta.concrete_fields:
            if isinstance(field, FileField):
                yield from filter(None, model._base_manager.values_list(field.name, flat=True).iterator())
