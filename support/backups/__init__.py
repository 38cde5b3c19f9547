"""A backup is a folder that either database can write, and either can read. docs/backups.md describes it."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.files.storage import FileSystemStorage, Storage, default_storage
from django.db import connection, transaction
from django.db.models import FileField, Model
from django.utils import timezone
from pydantic import AwareDatetime, BaseModel, ValidationError

from support.backups import checksums, schema, tables
from support.database import snapshot
from support.errors import Refused
from support.models import Product, User


class Manifest(BaseModel):
    taken_at: AwareDatetime
    migrations: list[str]
    tables: dict[str, tables.TableSize]
    missing_files: set[str]


def holds_data() -> bool:
    """Migrations create no user or product, and all other data depends on one of them."""
    return User.objects.exists() or Product.objects.exists()


def write(folder: Path) -> Manifest:
    folder.mkdir(mode=0o700)
    try:
        (folder / "tables").mkdir()
        (folder / "secret_key").write_text(settings.SECRET_KEY)
        models, files = tables.by_name(), FileSystemStorage(folder / "files")
        with snapshot():
            manifest = Manifest(
                taken_at=timezone.now(),
                migrations=schema.current(),
                tables={name: tables.dump(model, folder) for name, model in models.items()},
                missing_files=_copy_files(_file_names(models.values()), default_storage, files),
            )
        checksums.write(folder)
        # The manifest comes last, so that a backup which was cut short cannot pass for a whole one.
        (folder / "manifest.json").write_text(manifest.model_dump_json(indent=1))
    except BaseException:
        shutil.rmtree(folder)
        raise
    return manifest


def lost_files(manifest: Manifest) -> set[str]:
    """Returns the missing files that a row still names, so that no erasure explains them."""
    if not manifest.missing_files:
        return set()
    return manifest.missing_files.intersection(_file_names(tables.by_name().values()))


@contextmanager
def restoring(folder: Path) -> Iterator[Manifest]:
    """Loads the rows into the tables that their own version had, and then migrates them.

    All of that commits together with whatever the block does, so a restore that is cut short leaves nothing.
    """
    manifest, key = _read_manifest(folder), (folder / "secret_key").read_text()
    key_is_set = bool(os.environ.get("SECRET_KEY", "").strip())
    if key_is_set and key != settings.SECRET_KEY:
        raise Refused(
            "SECRET_KEY is not the backup's, so replies to earlier mail would lose their tickets. "
            f"Set it to the text of {folder / 'secret_key'}."
        )
    checksums.check(folder)
    # SQLite can alter tables inside a transaction only if its checks were switched off beforehand.
    with connection.constraint_checks_disabled(), transaction.atomic(), _secret_key(key):
        if holds_data():
            raise Refused("This database already has users or products. Restore into an empty one.")
        with schema.as_of(manifest.migrations) as old_apps:
            _load(folder, manifest, tables.by_name(old_apps))
        yield manifest
        if not key_is_set:
            (settings.DATA_DIR / "secret_key").write_text(key)


def _read_manifest(folder: Path) -> Manifest:
    try:
        return Manifest.model_validate_json((folder / "manifest.json").read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValidationError):
        raise Refused(f"{folder} is not a whole backup: its manifest.json is missing or damaged.") from None


@contextmanager
def _secret_key(key: str) -> Iterator[None]:
    """Migrations must sign and encrypt with the key that the restored desk will use."""
    previous, settings.SECRET_KEY = settings.SECRET_KEY, key
    try:
        yield
    finally:
        settings.SECRET_KEY = previous


def _load(folder: Path, manifest: Manifest, models: dict[str, type[Model]]) -> None:
    if manifest.tables.keys() != models.keys():
        raise Refused(f"{folder} is not a whole backup: its manifest.json lists the wrong tables.")
    for name, model in models.items():
        tables.replace(model, folder, manifest.tables[name])
    connection.check_constraints()
    missing = _copy_files(_file_names(models.values()), FileSystemStorage(folder / "files"), default_storage)
    if lost := missing - manifest.missing_files:
        raise Refused(f"The backup has lost {len(lost):,} of its files, such as files/{min(lost)}.")


def _copy_files(names: Iterable[str], source: Storage, target: Storage) -> set[str]:
    """Gives the names that the source lacks. A stored file never changes, so it needs no snapshot."""
    missing = set()
    for name in names:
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


def _file_names(models: Iterable[type[Model]]) -> Iterator[str]:
    for model in models:
        for field in model._meta.concrete_fields:
            if isinstance(field, FileField):
                yield from filter(None, model._base_manager.values_list(field.name, flat=True).iterator())
