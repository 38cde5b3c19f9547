import json
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import reverse
from django.utils import timezone

from agents.folders import load_product
from knowledge.importing import changes, work
from knowledge.models import Article, Import, ImportFile
from knowledge.retrieval import retrieve
from support import limits
from support.errors import Refused
from tests.agents.folders.files import write_folder
from tests.factories import ArticleFactory, CategoryFactory
from tests.knowledge.helpdesks import offset_page

UPLOAD = "/admin/knowledge/article/import/"
THREE = "question,answer\nA,one\nB,two\nC,three\n"


def finish():
    while work.take_step():
        pass


def page_of(job):
    return reverse("admin:knowledge_import_change", args=[job.pk])


@pytest.fixture
def pages(signed_in, admin):
    return signed_in(admin)


@pytest.fixture
def upload(pages, product):
    def upload(files, **fields):
        documents = [ContentFile(text.encode(), name=name) for name, text in files.items()]
        response = pages.post(UPLOAD, {"product": product.pk, "documents": documents} | fields, follow=True)
        assert "Reading" in response.text
        finish()
        return Import.objects.latest("pk")

    return upload


@pytest.fixture
def press(pages):
    def press(job, button, **fields):
        job.refresh_from_db()
        return pages.post(page_of(job), {"version": job.version, button: "1"} | fields, follow=True)

    return press


def test_a_preview_changes_nothing_and_confirming_does_what_it_said(upload, press, pages, product, admin):
    ArticleFactory(product=product, key="same", title="Same", body="Text")
    ArticleFactory(product=product, key="edited", title="Edited", body="Old", feature="Tray")
    rows = "Question,Answer,Feature,Category,Owner\n"
    rows += "Same,Text,,,Kim\nEdited,New,,,\n<b>New</b>,Zebra,,Zoo,\n,Lost,,,"
    job = upload({"faq.csv": rows, "broken.xlsx": "no"})

    page = pages.get(page_of(job))
    assert page.context["outcomes"] == {"refused": 2, "changed": 1, "added": 1, "unchanged": 1}
    assert [(row.place, row.detail) for row in page.context["page"]] == [
        ("faq.csv, line 5", "An article needs a title."),
        ("broken.xlsx", "The file is damaged, or is not an Excel workbook."),
    ]
    assert "Question → title; Answer → body; Feature → feature; Category → category; 1 ignored" in page.text
    assert "Changes the body. Clears the feature." in pages.get(page_of(job), {"show": "changed"}).text
    assert "&lt;b&gt;New" in pages.get(page_of(job), {"show": "added"}).text
    assert "0 of 2 saved" in press(job, "confirm").text
    assert (Article.history.count(), product.categories.count()) == (2, 0)

    finish()

    assert "Added 1 article and changed 1." in pages.get(page_of(job)).text
    history = Article.history.filter(history_user=admin).values_list("history_type", "body", "category__name")
    assert set(history) == {("+", "Zebra", "Zoo"), ("~", "New", None)}
    assert retrieve(product=product, query="zebra")[0].title == "<b>New</b>"


def test_a_file_that_lacks_a_column_neither_publishes_nor_wipes(upload, press, product, tmp_path):
    kept = {"examples": ["Money"], "feature": "Plans", "problem_type": "refund", "key": "kb-7"}
    kept |= {"audience": "staff", "status": "draft", "category": CategoryFactory(product=product)}
    ArticleFactory(product=product, title="Refunds", **kept)

    press(upload({"a.csv": "title,body,audience\nRefunds,By Admin,"}), "confirm")
    finish()
    assert Article.objects.get(**kept).body == "By Admin"
    load_product(write_folder(tmp_path, {"articles/a.md": "# Refunds\nBy folder"}))
    assert Article.objects.get(**kept).body == "By folder"
    assert Article.objects.count() == 1


def test_publishing_is_announced_and_a_later_edit_is_not_undone(upload, press, pages, product):
    article = ArticleFactory(product=product, title="A", key="a", audience="staff")
    job = upload({"a.csv": "title,body,audience\nA,New,public\nB,New,"}, audience="staff", status="draft")
    assert "This publishes 1 article that" in press(job, "choice", choice="publish").text
    article.body = "A secret"
    article.save()

    press(job, "confirm")
    finish()

    stored = list(Article.objects.values_list("body", "audience", "status"))
    assert stored == [("A secret", "staff", "validated"), ("New", "staff", "draft")]
    assert "changed this article after the preview" in pages.get(page_of(job)).text


def test_an_admin_chooses_the_columns_of_a_file_with_no_header(upload, press, pages):
    job = upload({"a.csv": "Reset it;Press Reset\nPause it;Press Pause"})
    assert "choose its columns" in pages.get(page_of(job)).text
    assert "Choose again" in press(job, "columns", table="a.csv", use=["title", "nonsense"]).text
    first_preview = job.version

    press(job, "columns", table="a.csv", use=["title", "body"])
    finish()
    assert "has moved on" in press(job, "confirm", version=first_preview).text
    press(job, "confirm")
    finish()

    assert dict(Article.objects.values_list("title", "body")) == {
        "Reset it": "Press Reset",
        "Pause it": "Press Pause",
    }


def test_part_of_an_export_is_imported_only_if_the_admin_chooses(upload, press, pages):
    job = upload({"one.json": json.dumps(offset_page(1)), "two.json": json.dumps(offset_page(2))})
    page = pages.get(page_of(job))
    assert "It has 4 of its 6 articles, and page 3 of 3 is missing." in page.text
    assert (page.context["counts"]["total"], page.text.count('name="takes_part"')) == (0, 1)

    press(job, "columns", table="one.json", use=job.layouts["one.json"]["uses"], takes_part="on")
    finish()
    assert "page 3 of 3 is missing" in pages.get(page_of(job)).text
    press(job, "confirm")
    finish()

    assert Article.objects.count() == 4


def test_each_text_is_embedded_once_and_never_by_a_retrieval(upload, press, product, embedder, tmp_path):
    press(upload({"a.csv": THREE}), "confirm")
    finish()
    assert embedder.texts == ["A\none", "A", "B\ntwo", "B", "C\nthree", "C"]
    embedder.texts.clear()

    press(upload({"a.csv": "title,body,feature\nA,one,\nB,two,Tray\nC,other,"}), "confirm")
    finish()
    load_product(write_folder(tmp_path, {"articles/a.csv": "title,body\nA,one\nD,four"}), embedder)
    assert embedder.texts == ["C\nother", "C", "D\nfour", "D"]
    retrieve(product=product, query="query")
    assert embedder.texts[4:] == ["query"]


def test_a_faulty_folder_is_refused_before_anything_is_embedded(db, embedder, tmp_path):
    with pytest.raises(Refused, match="needs a slug"):
        load_product(write_folder(tmp_path, {"product.yaml": "name: A", "articles/a.csv": THREE}), embedder)
    assert embedder.texts == []


def crash(monkeypatch):
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr(changes.vectors, "store", lambda embeddings: 1 / 0)
        work.take_step()
    assert not work.take_step()  # until the lease runs out
    Import.objects.update(lease_until=timezone.now())


def test_an_import_goes_on_after_a_crash(upload, press, pages, monkeypatch):
    monkeypatch.setattr(work, "BATCH", 2)
    press(job := upload({"a.csv": THREE}), "confirm")
    work.take_step()
    crash(monkeypatch)
    assert "2 of 3 saved" in pages.get(page_of(job)).text
    finish()
    assert sorted(Article.history.values_list("key", flat=True)) == ["a", "b", "c"]


def test_a_step_that_keeps_crashing_is_given_up(upload, press, pages, monkeypatch):
    press(job := upload({"a.csv": THREE}), "confirm")
    for _ in range(work.MOST_TRIES):
        crash(monkeypatch)
    finish()
    assert "failed three times" in pages.get(page_of(job)).text
    assert not Article.objects.exists()


def test_stopping_shuts_out_a_step_in_flight(upload, press, pages, embedder):
    press(job := upload({"a.csv": THREE}), "confirm")
    embedder.meanwhile.append(lambda: press(job, "cancel"))
    finish()
    assert "Nothing was changed." in pages.get(page_of(job)).text
    assert not Article.objects.exists()


def test_uploads_are_erased_once_they_are_not_needed(upload, press):
    done, forgotten, deleted, waiting = (upload({"a.csv": THREE}) for _ in range(4))
    names = list(ImportFile.objects.order_by("pk").values_list("content", flat=True))
    press(done, "confirm")
    finish()
    Import.objects.filter(pk=forgotten.pk).update(created_at=timezone.now() - timedelta(days=8))
    deleted.delete()

    work.tidy_up()

    assert [default_storage.exists(name) for name in names] == [False, False, False, True]
    assert ImportFile.objects.get().job == waiting


def test_the_form_names_an_oversize_file_and_keeps_the_product(pages, product, monkeypatch):
    assert f'<option value="{product.pk}" selected>' in pages.get(UPLOAD, {"product": product.pk}).text
    monkeypatch.setattr(limits, "IMPORT_BYTES", 10)
    page = pages.post(UPLOAD, {"product": product.pk, "documents": ContentFile(b"x" * 11, name="big.csv")})
    assert "big.csv: The file is over the limit of 100 MB." in page.text
    assert f'<option value="{product.pk}" selected>' in page.text
    assert "required" in pages.post(UPLOAD, {"product": product.pk}).context["form"].errors["documents"][0]
    assert not Import.objects.exists()


def test_only_admins_import(upload, signed_in, staff, product):
    job, visitor = upload({"a.csv": THREE}), signed_in(staff)
    visitor.post(UPLOAD, {"product": product.pk, "documents": ContentFile(b"Text", name="a.txt")})
    visitor.post(page_of(job), {"version": job.version, "confirm": "1"})
    assert visitor.get(page_of(job)).status_code != 200
    assert Import.objects.get().status == "ready"
