import re

from django.conf import settings
from django.core.management import get_commands

DOCS = settings.BASE_DIR / "docs"
PAGES = [settings.BASE_DIR / "README.md", settings.BASE_DIR / "CHANGELOG.md", *DOCS.rglob("*.md")]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_each_guarantee_names_tests_that_exist():
    rows = re.findall(r"(?m)^\| (?!Guarantee ).* \| (.*) \|$", prose(DOCS / "guarantees.md"))
    assert rows
    for cell in (cell for row in rows for cell in row.split("<br>")):
        name, path = re.fullmatch(r"\[`(\w+)`\]\((.+)\)", cell).groups()
        assert f"def {name}(" in (DOCS / path).read_text(), cell


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        text = re.sub(r"`[^`\n]*`", "", prose(page))
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_index_has_every_page_and_running_has_every_command():
    index, running = prose(DOCS / "README.md"), prose(DOCS / "running.md")
    pages = [page.name for page in DOCS.glob("*.md") if page.name != "README.md"]
    assert [name for name in pages if f"({name})" not in index] == []
    ours = [name for name, app in get_commands().items() if (settings.BASE_DIR / app).is_dir()]
    assert [name for name in ours if f"`{name}" not in running] == []


def test_every_file_that_the_contributors_page_names_exists():
    paths = re.findall(
        r"`((?:agents|tickets|support|knowledge|policies|tests)/[\w/.]+)`", prose(DOCS / "contributing.md")
    )
    assert paths
    assert [path for path in paths if not (settings.BASE_DIR / path).exists()] == []
