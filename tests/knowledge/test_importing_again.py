"""What an admin edited or hid outlasts an import, unless the admin chooses otherwise."""

import json
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import call_command

from agents.folders import dump_product, load_product
from agents.models import SavedCase
from knowledge.importing import admin as import_admin
from knowledge.importing.differences import compare_texts
from knowledge.models import Article
from tests.agents.folders.files import write_folder
from tests.knowledge.test_import import finish, page_of, pages, press, upload  # noqa: F401
from tests.knowledge.test_keys import KETTLE, bodies, bring, page, sheet  # noqa: F401

# ruff: noqa: F811

FIRST = {"faq.csv": "title,body,feature\nRefunds,Within 30 days,Plans\nSeats,Up to 5,Plans"}
SECOND = {"faq.csv": "title,body,feature\nRefunds,Within 14 days,Billing\nSeats,Up to 9,Plans"}


@pytest.fixture
def edit(pages):
    def edit(key, /, **changes):
        article = Article.objects.get(key=key)
        form = article.as_fields() | {"product": article.product_id, "examples": ""} | changes
        assert pages.post(f"/admin/knowledge/article/{article.pk}/change/", form).status_code == 302

    return edit


@pytest.fixture
def confirm(press):
    def confirm(job):
        press(job, "confirm")
        finish()

    return confirm


def choose(press, job, choice, key, **fields):
    return press(job, "choice", choice=choice, row=job.rows.get(key=key).name, **fields)


def test_an_edit_is_kept_and_the_other_fields_follow_the_file(bring, edit, upload, confirm, pages):
    bring(FIRST)
    edit("refunds", body="Within <b>7</b> days")
    edit("seats")  # saved, and not changed

    job = upload(SECOND)
    shown = pages.get(page_of(job)).text
    assert "Within <del>&lt;b&gt;7&lt;/b&gt; </del><ins>14 </ins>days" in shown
    assert "<del>Plans</del> → <ins>Billing</ins>" in shown
    assert shown.count("Keeps what was edited here.") == 1
    confirm(job)
    bring(SECOND)

    assert bodies() == {"refunds": "Within <b>7</b> days", "seats": "Up to 9"}
    article = Article.objects.get(feature="Billing")
    shown = pages.get(f"/admin/knowledge/article/{article.pk}/change/").text
    assert "faq.csv" in shown
    assert "Yes: body." in shown


@pytest.mark.parametrize(("key", "seats"), [("refunds", "Mine"), (None, "Up to 9")])
def test_the_file_s_version_of_one_or_all(bring, edit, upload, press, confirm, key, seats):
    bring(FIRST)
    edit("refunds", body="Mine")
    edit("seats", body="Mine")
    job = upload(SECOND)
    choose(press, job, "overwrite", key) if key else press(job, "choice", choice="overwrite")
    confirm(job)
    assert bodies() == {"refunds": "Within 14 days", "seats": seats}
    assert not Article.objects.get(key="refunds").is_edited


def test_a_rewritten_and_renamed_article_is_still_its_file_s(bring, edit):
    bring({"index.md": page("Overview", KETTLE), "a.csv": sheet(("k", "A", "One"), header="key,title,body")})
    edit("overview", key="mine", title="Tea", body="Ask staff.")
    edit("k", key="other")
    again = {"index.md": page("Overview", KETTLE + " Rinse.")}
    bring(again | {"a.csv": sheet(("k", "A", "Two"), header="key,title,body")})
    assert bodies() == {"mine": "Ask staff.", "other": "Two"}


def test_an_article_written_here_is_not_replaced(bring, pages, product):
    form = {"product": product.pk, "title": "Seats", "body": "Mine", "audience": "public"}
    pages.post("/admin/knowledge/article/add/", form | {"status": "validated"})
    bring(FIRST)
    assert bodies() == {"refunds": "Within 30 days", "seats": "Mine"}


def test_going_back_in_the_history_is_an_edit(bring, pages):
    bring(FIRST)
    bring(SECOND)
    article = Article.objects.get(key="seats")
    first = article.history.earliest()
    form = first.instance.as_fields() | {"product": article.product_id, "examples": ""}
    pages.post(f"/admin/knowledge/article/{article.pk}/history/{first.pk}/", form)
    bring(SECOND)
    assert bodies()["seats"] == "Up to 5"


def test_a_skip_outlasts_paging_a_second_press_and_other_columns(upload, press, confirm, monkeypatch):
    monkeypatch.setattr(import_admin, "ROWS_A_PAGE", 1)
    job = upload(FIRST)
    shown_at = job.version
    for _ in range(2):
        shown = choose(press, job, "skip", "seats", version=shown_at).text
        assert "Import 1 article" in shown
        assert "has moved on" not in shown
    press(job, "columns", table="faq.csv", use=["body", "title", ""], has_header="on")
    finish()
    confirm(job)
    assert bodies() == {"within_30_days": "Refunds"}


def test_rows_on_one_line_are_skipped_apart(upload, press, confirm):
    job = upload({"a.json": json.dumps([{"title": "A", "body": "One"}, {"title": "B", "body": "Two"}])})
    choose(press, job, "skip", "a")
    confirm(job)
    assert bodies() == {"b": "Two"}


def test_a_stale_page_decides_nothing(bring, edit, upload, press, confirm):
    bring(FIRST)
    edit("refunds", body="Mine")
    job = upload(SECOND)
    stale = job.version
    choose(press, job, "skip", "seats")
    assert "has moved on" in choose(press, job, "overwrite", "refunds", version=stale).text
    assert "has moved on" in press(job, "confirm", version=stale).text
    confirm(job)
    assert bodies() == {"refunds": "Mine", "seats": "Up to 5"}


@pytest.mark.parametrize(("reads_again", "edits_again"), [(True, False), (True, True), (False, True)])
def test_leave_to_overwrite_covers_no_later_edit(
    bring, edit, upload, press, confirm, reads_again, edits_again
):
    bring(FIRST)
    edit("refunds", body="Mine")
    job = upload(SECOND)
    choose(press, job, "overwrite", "refunds")
    if edits_again:
        edit("refunds", body="Later")
    if reads_again:
        press(job, "columns", table="faq.csv", use=["title", "body", ""], has_header="on")
        finish()
    confirm(job)
    assert bodies()["refunds"] == ("Later" if edits_again else "Within 14 days")


PUBLIC = "title,body,audience,status\nA,Two,public,validated"


@pytest.mark.parametrize("hiding", [{"audience": "staff"}, {"status": "draft"}, {"status": "outdated"}])
@pytest.mark.parametrize("by", ["admin", "defaults"])
def test_a_hidden_article_stays_hidden(bring, edit, upload, press, confirm, tmp_path, hiding, by):
    bring({"a.csv": "title,body\nA,One"}, **hiding if by == "defaults" else {})
    edit("a", **hiding if by == "admin" else {})

    bring({"a.csv": PUBLIC})
    loaded = load_product(write_folder(tmp_path, {"articles/a.csv": PUBLIC}), overwrite=True)
    assert "stays hidden" in loaded.warnings[0]
    assert Article.objects.get(**hiding).body == "Two"

    choose(press, job := upload({"a.csv": PUBLIC}), "publish", "a")
    confirm(job)
    assert Article.objects.retrievable().count() == 1


OTHER_FORMS = {
    "retitled and rewritten": [{"a.md": page("Escalation", "Call us.")}, {"a.md": page("Rota", KETTLE)}],
    "common title": [{"index.md": page("Overview", "Call us.")}, {"index.md": page("Overview", KETTLE)}],
    "renamed and reworded": [{"a.md": page("Rota", "Call us.")}, {"b.md": page("Rota", KETTLE)}],
    "given a key": [{"a.md": page("Rota", KETTLE)}, {"a.md": "---\nkey: duty\n---\n" + page("Rota", "Go")}],
    "another id": [{"a.csv": "id,title,body\n360001,Rota,Go"}, {"b.csv": "id,title,body\n720001,Rota,Go"}],
    "translation": [
        {"a.csv": "id,locale,title,body,audience\n360001,en,Rota,Call us.,public"},
        {"a.csv": "id,locale,title,body,audience\n360001,de,Dienstplan,Anrufen.,public"},
    ],
}


@pytest.mark.parametrize(("before", "after"), OTHER_FORMS.values(), ids=OTHER_FORMS)
@pytest.mark.parametrize("publishes", [False, True])
def test_what_may_be_a_hidden_article_is_added_hidden(
    bring, edit, upload, press, confirm, pages, before, after, publishes
):
    bring(before)
    edit(Article.objects.get().key, audience="staff")

    job = upload(after)
    assert "Stays hidden." in pages.get(page_of(job)).text
    if publishes:
        press(job, "choice", choice="publish")
    confirm(job)

    assert (Article.objects.count(), Article.objects.retrievable().count()) == (2, publishes)


def test_a_folder_hides_a_rewritten_file_as_its_article_was(db, tmp_path):
    hidden = "---\ninternal: true\n---\n" + page("Escalation", "Call us.")
    load_product(write_folder(tmp_path, {"articles/a.md": hidden}))
    rewritten = write_folder(tmp_path, {"articles/a.md": page("Rota", KETTLE)})
    assert "is hidden, because" in load_product(rewritten).warnings[0]
    load_product(rewritten)
    assert not Article.objects.retrievable().exists()


@pytest.mark.parametrize(
    ("name", "text", "is_published"),
    [("a.csv", PUBLIC, True), ("a.csv", "title,body\nA,Two", False), ("b.csv", PUBLIC, False)],
)
def test_a_folder_publishes_only_if_the_file_that_hid_an_article_says_so(
    db, tmp_path, name, text, is_published
):
    load_product(write_folder(tmp_path / "1", {"articles/a.csv": PUBLIC.replace("public", "staff")}))
    load_product(write_folder(tmp_path / "2", {f"articles/{name}": text}))
    assert (Article.objects.get().audience == "public") == is_published


def test_a_public_article_does_not_replace_a_staff_one_of_its_title(bring):
    bring({"staff.csv": "title,body,audience\nRefunds,Offer a voucher first,staff"})
    bring({"help.csv": "title,body,audience\nRefunds,Within 30 days,public"})
    assert dict(Article.objects.values_list("audience", "body")) == {
        "staff": "Offer a voucher first",
        "public": "Within 30 days",
    }


def test_a_preview_names_the_cases_that_an_import_would_break(bring, upload, press, pages, product):
    bring(FIRST)
    for key in ("refunds", "seats"):
        SavedCase.objects.create(product=product, text=f"<i>About {key}</i>", expected=key)

    job = upload({"faq.csv": "title,body,status\nRefunds,Within 30 days,outdated\nSeats,Up to 9,"})

    shown = pages.get(page_of(job)).text
    assert "This import would break 1 saved case" in shown
    assert "&lt;i&gt;About refunds" in shown
    assert "would break" not in choose(press, job, "skip", "refunds").text


def test_a_dump_is_not_hidden_like_other_rows_of_its_source(bring, product, tmp_path):
    bring(FIRST)
    dump_product(product, tmp_path)
    Article.objects.all().delete()
    bring({"faq.csv": "title,body,audience\nRota,Call us,staff"})
    load_product(tmp_path)
    assert Article.objects.retrievable().count() == 2


def test_a_file_may_always_hide(bring, edit):
    hidden = {"a.csv": "title,body,audience\nA,One,staff"}
    bring(hidden)
    edit("a", audience="public")
    bring(hidden)
    assert Article.objects.get().audience == "staff"


def test_restricting_an_article_hides_its_stored_translations(bring):
    def export(*rows):
        return {"a.csv": sheet(*rows, header="id,locale,title,body,audience")}

    other = (360002, "en", "Lid", "Two", "")
    bring(export((360001, "en", "Kettle", "One", ""), (360001, "de", "Kessel", "Eins", ""), other))
    bring(export((360001, "en", "Kettle", "One", "staff")))
    assert Article.objects.retrievable().get().title == "Lid"


def test_a_load_names_the_edits_that_it_keeps(edit, tmp_path, capsys):
    folder = write_folder(tmp_path, {"articles/a.csv": PUBLIC})
    load_product(folder)
    edit("a", body="Mine", status="draft")

    call_command("load_product", folder)
    assert "“a” keeps what was edited in Admin: body." in capsys.readouterr().err
    assert bodies() == {"a": "Mine"}
    call_command("load_product", folder, "--overwrite", "--publish")
    assert Article.objects.retrievable().get().body == "Two"


def test_a_change_to_a_dump_is_loaded_but_not_over_a_later_edit(bring, edit, product, tmp_path):
    bring(FIRST)
    edit("refunds", body="Mine", status="draft")
    edit("seats", body="Mine")
    dump_product(product, tmp_path)
    edit("seats", body="Later")
    for path in (tmp_path / "articles").iterdir():
        path.write_text(path.read_text().replace("Mine", "Ours").replace("draft", "validated"))

    load_product(tmp_path)

    assert bodies() == {"refunds": "Ours", "seats": "Later"}
    assert Article.objects.retrievable().count() == 2


@pytest.mark.parametrize("is_emptied", [True, False])
def test_sources_and_edits_come_back_from_a_dump(bring, edit, product, tmp_path, is_emptied):
    files = {"faq.csv": "id,title,body,locale,url\n7,A,One,pt_BR,https://example.com/a"}
    bring(files)
    edit("a", body="Mine")
    dump_product(product, tmp_path)
    if is_emptied:
        Article.objects.all().delete()

    load_product(tmp_path)
    bring(files)

    stored = Article.objects.values_list("source", "source_id", "source_url", "locale", "body").get()
    assert stored == ("faq.csv", "7", "https://example.com/a", "pt-br", "Mine")


def test_edits_from_before_the_upgrade_are_found_in_the_history(bring, edit):
    bring(FIRST, status="draft")
    edit("refunds", body="Mine")
    bring({"faq.csv": "title,examples\nRefunds,Money back"})
    Article.objects.update(source="", imported_digests={})

    import_module("knowledge.migrations.0004_earlier_edits").record_imports(apps, None)

    assert [article.edited_fields for article in Article.objects.all()] == [["body"], []]
    bring(SECOND)
    assert bodies() == {"refunds": "Mine", "seats": "Up to 9"}


def test_a_difference_leaves_out_long_unchanged_text():
    lines = [f"Step {number} of many.\n" for number in range(5000)]
    pieces = compare_texts("".join(lines), "".join(lines).replace("Step 2500 of many", "Step 2500 of few"))
    assert [piece for piece in pieces if piece[0] != "same"] == [("removed", "many.\n"), ("added", "few.\n")]
    assert sum(len(text) for _, text in pieces) < 600
