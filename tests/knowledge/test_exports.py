import io
import json
import zipfile

import pytest

from agents.folders import load_product
from knowledge.models import Article
from knowledge.readers import read_articles
from support.errors import Refused
from support.file_errors import ErrorReport
from tests.agents.folders.files import write_folder
from tests.knowledge.helpdesks import (
    as_csv,
    as_lines,
    cursor_page,
    intercom,
    intercom_page,
    offset_page,
    translation,
    zendesk,
)

PAGES = [offset_page, cursor_page, intercom_page]
FORMS = {
    "a.json": lambda articles: {"data": articles},
    "a.jsonl": as_lines,
    "a.csv": as_csv,
}


@pytest.fixture
def read(tmp_path):
    def read(files):
        for name, content in files.items():
            text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
            (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        problems = ErrorReport()
        entries = read_articles([tmp_path / name for name in files], problems)
        read.errors, read.warnings = "\n".join(problems.errors), "\n".join(problems.warnings)
        return {entry.fields["title"]: entry.fields for entry in entries}

    return read


def public(articles):
    return {
        title
        for title, fields in articles.items()
        if (fields.get("audience", "public"), fields.get("status", "validated")) == ("public", "validated")
    }


def zipped(pages):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for number, page in enumerate(pages):
            archive.writestr(f"{number}/articles.json", json.dumps(page))
    return content.getvalue()


@pytest.mark.parametrize("name", FORMS)
def test_what_zendesk_hides_stays_hidden(read, name):
    hidden = [{"draft": True}, {"outdated": True}, {"user_segment_id": 5}, {"user_segment_ids": [5, 6]}]
    articles = read({name: FORMS[name]([zendesk(n, **fields) for n, fields in enumerate([{}, *hidden])])})
    assert (len(articles), public(articles), read.errors, read.warnings) == (5, {"Z0 en-us"}, "", "")
    assert articles["Z0 en-us"] == {
        "title": "Z0 en-us",
        "body": "Press **Go**.",
        "status": "validated",
        "source": "zendesk:acme.zendesk.com",
        "source_id": "360000000",
        "source_url": "https://help.acme.test/hc/en-us/articles/360000000",
        "locale": "en-us",
    }


@pytest.mark.parametrize("name", FORMS)
def test_what_intercom_hides_stays_hidden(read, name):
    fields = [
        {"help_center_audience": "everyone", "ai_chatbot_availability": True, "audience_ids": []},
        {"help_center_audience": None, "ai_copilot_availability": False},
        {"state": "draft"},
        {"help_center_audience": "restricted"},
        {"help_center_audience": "all_users"},
        {"audience_ids": [3]},
        {"ai_chatbot_availability": False},
        {"type": "internal_article", "ai_chatbot_availability": True, "id": "6870000"},
    ]
    untyped = {"id": 8, "title": "Inside", "body": "Text", "owner_id": 5, "author_id": 5, "locale": "en"}
    articles = read({name: FORMS[name]([*(intercom(n, **each) for n, each in enumerate(fields)), untyped])})
    assert (len(articles), public(articles), read.errors, read.warnings) == (9, {"I0", "I1"}, "", "")
    assert (articles["I0"]["source"], articles["I7"]["source"]) == ("intercom:ab12", "intercom:internal")


@pytest.mark.parametrize("name", FORMS)
def test_intercoms_translations_are_articles_that_follow_their_original(read, name):
    def translated(number, **fields):
        content = {"type": "article_translated_content", "es": None}
        for locale, title, state in [
            ("en", "I", "published"),
            ("pt-BR", "P", "published"),
            ("de", "D", "draft"),
        ]:
            content[locale] = {"title": f"{title}{number}", "body": "<p>Text</p>", "state": state}
        return intercom(number, default_locale="en", translated_content=content, **fields)

    articles = read({name: FORMS[name]([translated(1), translated(2, ai_chatbot_availability=False)])})
    assert (len(articles), public(articles), read.errors) == (6, {"I1", "P1"}, "")
    assert [(articles[title]["source_id"], articles[title]["locale"]) for title in ("I1", "P1")] == [
        ("6870001", "en"),
        ("6870001", "pt-br"),
    ]


def test_zendesks_translations_follow_their_original_from_any_file(read):
    translations = [translation(1, "en-us"), translation(1, "de"), translation(1, "fr", draft=True)]
    translations += [translation(2, "de"), translation(4, "de"), translation(70, "de", source_type="Section")]
    sideloaded = zendesk(3, user_segment_id=5, translations=[translation(3, "en-us"), translation(3, "de")])
    articles = read(
        {
            "a.json": {"translations": translations},
            "b.json": {"articles": [zendesk(1), zendesk(2, user_segment_id=5), sideloaded]},
            "c.json": {"articles": [zendesk(1, "es")]},
        }
    )
    assert (len(articles), public(articles), read.errors) == (9, {"Z1 en-us", "Z1 de", "Z1 es"}, "")
    assert articles["Z1 de"]["source_id"] == "360000001"
    assert "its article is not in this import, so it is staff only" in read.warnings


def test_sections_and_collections_become_categories(read):
    section = {"id": 70, "name": "Billing", "description": "Money", "category_id": 1}
    collection = {"id": "40", "workspace_id": "ab12", "name": "Setup", "description": "First steps"}
    articles = read(
        {
            "a.json": {"articles": [zendesk(1)], "sections": [section], "users": [{"id": 1, "name": "Kim"}]},
            "b.json": {"articles": [zendesk(2, section_id=71)]},
            "c.json": [intercom(3)],
            "d.json": {"type": "list", "data": [collection], "total_count": 1},
            "e.json": {"sections": [section | {"id": 71, "name": "Plans"}], "count": 1, "next_page": None},
        }
    )
    assert [fields["category"] for fields in articles.values()] == ["Billing", "Plans", "Setup"]
    assert (read.errors, read.warnings) == ("", "")


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize(
    "saved",
    [
        lambda pages: {f"p{number}.json": page for number, page in enumerate(reversed(pages))},
        lambda pages: {"a.json": pages},
        lambda pages: {"a.json": {"total": 3, "responses": pages}},
        lambda pages: {"a.json": "".join(json.dumps(page, indent=2) for page in pages)},
        lambda pages: {"a.jsonl": as_lines([*pages, pages[0]])},
        lambda pages: {"a.zip": zipped(pages)},
    ],
)
def test_all_pages_together_import_without_complaint(read, page, saved):
    assert len(read(saved([page(1), page(2), page(3)]))) == 6
    assert (read.errors, read.warnings) == ("", "")


@pytest.mark.parametrize(
    ("page", "numbers", "expected"),
    [
        (offset_page, [1], "2 of its 6 articles, and pages 2, 3 of 3 are missing"),
        (offset_page, [1, 3], "4 of its 6 articles, and page 2 of 3 is missing"),
        (intercom_page, [2, 3], "4 of its 6 articles, and page 1 of 3 is missing"),
        (intercom_page, [1, 2], "4 of its 6 articles, and page 3 of 3 is missing"),
        (cursor_page, [1, 2], "4 articles, and the pages that follow are missing"),
        (cursor_page, [2, 3], "4 articles, and the first page is missing"),
        (cursor_page, [1, 3], "by the files' names page 2 is missing"),
        (lambda _: {"articles": [zendesk(1)], "count": 40}, [1], "1 of its 40 articles"),
    ],
)
def test_an_export_that_lacks_a_page_is_refused(read, page, numbers, expected):
    assert read({f"page-{number}.json": page(number) for number in numbers}) == {}
    assert expected in read.errors


def test_one_languages_pages_do_not_stand_in_for_anothers(read):
    pages = [offset_page(1, 2), offset_page(2, 2), offset_page(1, 2, "de")]
    assert set(read({"a.json": pages})) == {f"Z{number} en-us" for number in (2, 3, 4, 5)}
    assert "page 2 of 2 is missing" in read.errors


def test_a_folder_loads_whole_exports_only_and_keeps_each_language(db, tmp_path):
    files = {
        "articles/en.json": json.dumps(offset_page(1, 1)),
        "articles/de.json": json.dumps(offset_page(1, 2, "de")),
    }
    with pytest.raises(Refused, match=r"de\.json, line 1: This is only part of a paged export"):
        load_product(write_folder(tmp_path, files))
    files["articles/de.json"] = json.dumps(offset_page(1, 2, "de")["articles"])
    for _ in range(2):
        load_product(write_folder(tmp_path, files))
    stored = Article.objects.values_list("title", flat=True)
    assert sorted(stored) == ["Z2 de", "Z2 en-us", "Z3 de", "Z3 en-us"]


def test_links_and_images_resolve_against_the_articles_address(read):
    body = '<img src="/hc/article_attachments/1" alt="Menu"> See <a href="5#top">this</a>.'
    assert read({"a.json": [zendesk(1, body=body)]})["Z1 en-us"]["body"] == (
        "![Menu](https://help.acme.test/hc/article_attachments/1) "
        "See [this](https://help.acme.test/hc/en-us/articles/5#top)."
    )


def test_an_article_with_no_text_does_not_stop_its_export(read):
    assert set(read({"a.json": [zendesk(1, body=None), zendesk(2)]})) == {"Z2 en-us"}
    assert (read.errors, "“Z1 en-us” has no text" in read.warnings) == ("", True)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("First this.<p>Then that.</p>", "First this.\n\nThen that."),
        ("<!-- for staff --><P>Go</P>", "Go"),
        ('<a href="https://a.test/">Go</a> there', "[Go](https://a.test/) there"),
        ("Press <strong>Go</strong>.", "Press **Go**."),
        ("&lt;p&gt;Fish &amp;amp; chips&lt;/p&gt;", "Fish & chips"),
        ("<p>One<p>Two", "One\n\nTwo"),
        ("If a < b and c > d, stop.", None),
        ("Use the <br> tag, or <b>text</b> for bold.", None),
        ("Write `<p>Hi</p>` there.", None),
        ("Paste:\n\n```html\n<div><p>Hi</p></div>\n```", None),
        ("<https://a.test> is the address. Send <name> to <kim@a.test>.", None),
        ("## Keys\n\n- Press <kbd>Esc</kbd>", "## Keys\n\n- Press `Esc`"),  # still Markdown
    ],
)
def test_only_a_body_that_is_html_is_converted(read, body, expected):
    assert read({"a.json": [{"title": "T", "body": body}]})["T"]["body"] == (expected or body)


ARTICLE = {"Question": "T", "Answer": "Text"}


@pytest.mark.parametrize(
    "content",
    [
        {"Articles": [ARTICLE]},
        {"title": "Our FAQ", "description": "All of it", "tags": [{"name": "a"}], "faqs": [ARTICLE]},
        {"status": "ok", "result": {"items": [ARTICLE, {}], "total": 1}},
        {"categories": [{"name": "Billing", "description": "Money", "entries": [ARTICLE]}]},
        {"records": [{"fields": ARTICLE}]},
        {"first": ARTICLE},
        ARTICLE,
    ],
)
def test_articles_are_found_however_they_are_wrapped(read, content):
    assert read({"A.JSON": content}) == {"T": {"title": "T", "body": "Text"}}
    assert read.errors == ""


@pytest.mark.parametrize(
    "content",
    [
        {"internal_articles": [ARTICLE]},
        {"drafts": [ARTICLE]},
        [ARTICLE | {"isInternal": True}],
        [ARTICLE | {"aiChatbotAvailability": False}],
        {"visibility": "private", "articles": [ARTICLE | {"visibility": "public"}]},
        [ARTICLE | {"metadata": {"internal": True}}],
        [ARTICLE | {"audience": "public", "visibility": "internal"}],
        [ARTICLE | {"status": "published", "state": "draft"}],
    ],
)
def test_any_field_that_hides_an_article_counts(read, content):
    articles = read({"a.json": content})
    assert (set(articles), public(articles)) == ({"T"}, set())


@pytest.mark.parametrize(
    "field", [{"allowedRoles": ["admin"]}, {"Access level": 2}, {"show_to_guests": False}]
)
def test_a_field_about_readers_that_cannot_be_read_stops_the_file(read, field):
    assert read({"a.json": [ARTICLE | field]}) == {}
    assert "seems to say who may see an article" in read.errors


def test_a_whole_list_that_states_its_count_is_no_part(read):
    lists = {
        "count": 3,
        "faqs": [ARTICLE, ARTICLE | {"Question": "U"}],
        "more": [ARTICLE | {"Question": "V"}],
    }
    assert set(read({"a.json": json.dumps(lists)})) == {"T", "U", "V"}
