"""A checkout finds its files whether or not they are packaged, so no other test would miss one."""

import tomllib
from pathlib import Path
from zipfile import ZipFile

from django.apps import apps
from django.conf import settings
from hatchling.builders.wheel import WheelBuilder

ROOT = settings.BASE_DIR


def files_under(folder):
    paths = [path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file()]
    return [path for path in paths if not any(part.startswith((".", "__pycache__")) for part in path.parts)]


def test_the_wheel_has_every_file_where_django_looks_for_it(tmp_path):
    places = [
        *[(app.path, app.name) for app in apps.get_app_configs() if Path(app.path).parent == ROOT],
        *[(folder, "support/templates") for folder in settings.TEMPLATES[0]["DIRS"]],
        *[(folder, "support/static") for folder in settings.STATICFILES_DIRS],
    ]
    needed = {f"{place}/{path}" for folder, place in places for path in files_under(folder)}
    assert {"agents/reasoners/prompts/diagnose.md", "support/static/proofdesk.css"} < needed

    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(wheel) as archive:
        assert needed - set(archive.namelist()) == set()


def test_the_image_is_given_all_that_the_wheel_is_built_from():
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    allowed = (ROOT / ".dockerignore").read_text().splitlines()
    assert {f"!{folder}" for folder in [*wheel["packages"], *wheel["force-include"]]} <= set(allowed)
