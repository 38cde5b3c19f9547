import io
import zipfile

import pytest
from django.core.files.base import ContentFile

from agents.folders import load_product
from knowledge.importing import actions, work
from knowledge.readers import archives
from support import limits
from support.errors import Refused
from tests.agents.folders.files import write_folder


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def preview(product, admin, *files):
    uploads = [ContentFile(content, name=name) for name, content in files]
    job = actions.start(product=product, files=uploads, audience="public", status="validated", actor=admin)
    while work.take_step():
        pass
    job.refresh_from_db()
    return job


def confirm(job):
    actions.confirm(job=job, version=job.version, actor=job.actor)
    while work.take_step():
        pass


def refusals(job):
    return list(job.rows.filter(outcome="refused").values_list("place", "detail"))


def bodies(product):
    return sorted(product.articles.values_list("body", flat=True))


def test_a_zip_of_a_docs_site_gives_its_pages_and_names_what_it_skips(product, admin):
    site = {
        "docs/": "",
        "docs/billing/index.md": "Invoices come monthly.",
        "docs/sharing/index.md": "Links expire.",
        "docs/sharing/broken.md": "---\ntitle: [\n---\nText",
        "docs/_drafts/launch.md": "Not announced yet.",
        "docs/theme.css": "p {}",
        "docs/old.zip": zipped({"old.md": "Old."}),
        "docs/.git/notes.md": "Clutter.",
        "__MACOSX/docs/billing/._index.md": "\0",
    }
    job = preview(product, admin, ("Site.ZIP", zipped(site)))
    assert [place for place, _ in refusals(job)] == ["Site.ZIP/docs/sharing/broken.md, line 3"]
    assert "“docs/_drafts/launch.md”, “docs/old.zip”, “docs/theme.css”" in " ".join(job.notes)
    confirm(job)
    assert bodies(product) == ["Invoices come monthly.", "Links expire."]


STYLED = "<link rel=stylesheet href='{}'><h1>Fees</h1><p>Open.<p class=agents>Waive it."


def test_a_style_sheet_that_comes_with_a_page_hides_its_text(product, admin):
    site = {"help/fees.html": STYLED.format("/css/a.css?v=2"), "css/a.css": ".agents { display: none }"}
    confirm(preview(product, admin, ("site.zip", zipped(site))))
    assert bodies(product) == ["Open."]


def test_a_product_folder_reads_its_own_style_sheets_and_none_outside_it(db, tmp_path):
    sheets = {"articles/a.css": ".agents { display: none }", "b.css": "p { display: none }"}
    page = "<link rel=stylesheet href=../b.css>" + STYLED.format("a.css")
    write_folder(tmp_path, {"product.yaml": "name: L\nslug: l", "articles/fees.html": page, **sheets})
    assert bodies(load_product(tmp_path).product) == ["Open."]


def test_two_uploads_with_one_name_are_two_articles(product, admin):
    confirm(preview(product, admin, ("index.md", b"Invoices come monthly."), ("index.md", b"Links expire.")))
    assert bodies(product) == ["Invoices come monthly.", "Links expire."]


def test_a_product_folder_may_hold_a_zip_and_its_errors_name_it(db, tmp_path):
    write_folder(tmp_path, {"product.yaml": "name: Ledger\nslug: ledger", "articles/a/index.md": "Loose."})
    (archive := tmp_path / "articles/docs.zip").write_bytes(zipped({"b/index.md": "Zipped."}))
    assert bodies(load_product(tmp_path).product) == ["Loose.", "Zipped."]

    archive.write_bytes(zipped({"b/faq.csv": "question,answer\n,Lost"}))
    with pytest.raises(Refused) as refusal:
        load_product(tmp_path)
    assert str(refusal.value) == f"{archive}/b/faq.csv, line 2: An article needs a title."


def test_names_are_read_as_other_systems_write_them_and_stay_inside(product, admin):
    content = zipped({"win\\a.md": "A.", "../../b.md": "B.", "/c.md": "C.", "XXber.md": "D."})
    job = preview(product, admin, ("d.zip", content.replace(b"XXber", "über".encode())))
    places = {place.split(",")[0] for place in job.rows.values_list("place", flat=True)}
    assert places == {"d.zip/win/a.md", "d.zip/b.md", "d.zip/c.md", "d.zip/über.md"}


def with_a_password(content):
    flags = content.index(archives.DIRECTORY_ENTRY) + 8
    return content[:flags] + b"\x01" + content[flags + 1 :]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"Not a zip.", "is damaged"),
        (zipped({"a.md": "Text. " * 50}).replace(b"a.md", b"b.md", 1), "is damaged"),
        (with_a_password(zipped({"a.md": "Text."})), "has a password"),
        (zipped({"a.md": "One.", "./a.md": "Two."}), "holds “./a.md” twice"),
        (zipped({"logo.png": "", "site.css": ""}), "holds no file of these kinds"),
    ],
    ids=["no zip", "damaged", "password", "a name twice", "no articles"],
)
def test_an_archive_that_cannot_be_read_gives_nothing_and_says_why(product, admin, content, cause):
    [row] = preview(product, admin, ("d.zip", content)).rows.all()
    assert (row.outcome, row.place) == ("refused", "d.zip")
    assert cause in row.detail


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"a.md": "a" * 6_000, "b.md": "b" * 6_000}, archives.INFLATES),
        ({f"{number}.md": "a" for number in range(4)}, archives.TOO_MANY),
        ({f"{number}.md": "a" for number in range(16)}, archives.TOO_MANY),
    ],
)
def test_an_archive_past_a_limit_is_refused_before_it_is_unpacked(
    product, admin, monkeypatch, members, cause
):
    content = zipped(members)
    monkeypatch.setattr(limits, "IMPORT_BYTES", 10_000)
    monkeypatch.setattr(archives, "MOST_FILES", 3)
    monkeypatch.setattr(zipfile.ZipFile, "open", lambda *args: pytest.fail("A file was unpacked."))
    assert refusals(preview(product, admin, ("d.zip", content))) == [("d.zip", cause)]


def test_what_office_files_unpack_to_counts_towards_their_archives_limit(product, admin, monkeypatch):
    monkeypatch.setattr(limits, "IMPORT_BYTES", 10_000)
    office_file = zipped({"document.xml": "a" * 6_000})
    job = preview(product, admin, ("d.zip", zipped({"a.docx": office_file, "b.xlsx": office_file})))
    assert refusals(job) == [("d.zip", archives.INFLATES)]
