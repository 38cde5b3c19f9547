"""Different articles stay apart, and one article stays one, however its file comes again."""

import json
from itertools import permutations

import pytest

from agents.folders import load_product
from knowledge.importing.likeness import Setting, Text, likeness, likeness_needed
from knowledge.models import Article
from support.errors import Refused
from tests.agents.folders.files import write_folder
from tests.factories import ArticleFactory
from tests.knowledge.test_import import finish, pages, press, upload  # noqa: F401

KETTLE = "Fill the kettle to the line, close the lid and descale it with vinegar each month."
TOASTER = "Unplug the toaster, slide out the crumb tray and shake it over a bin weekly."
LONG = "Why " + "very " * 50


@pytest.fixture
def bring(upload, press):  # noqa: F811
    def bring(files, **fields):
        job = upload(files, **fields)
        assert not job.rows.filter(outcome="refused").exists()
        press(job, "confirm")
        finish()
        return job

    return bring


def bodies():
    return dict(Article.objects.values_list("key", "body"))


def sheet(*rows, header="title,body"):
    return "\n".join([header, *(",".join(f'"{cell}"' for cell in row) for row in rows)])


def numbered(*rows):
    return sheet(*rows, header="id,title,body")


def page(title, body):
    return f"# {title}\n\n{body}"


def translated(locale, title, body):
    return json.dumps({"id": 360001, "locale": locale, "title": title, "body": body})


DIFFERENT = {
    "one name": [("index.md", page("Overview", KETTLE)), ("index.md", page("Overview", TOASTER))],
    "one title": [("a.md", page("Cleaning", KETTLE)), ("b.md", page("Cleaning", TOASTER))],
    "one template": [
        ("manual.txt", "Hold the reset button on the AX100 router for ten seconds."),
        ("manual.txt", "Hold the reset button on the BZ200 router for ten seconds."),
    ],
    "one maker": [
        ("manual.txt", f"Manual\n\nAcme kettle\n{KETTLE}"),
        ("manual.txt", f"Manual\n\nAcme urn\n{KETTLE}"),
    ],
    "one file name": [
        ("README.md", page("iOS app", f"Get the iOS app. {KETTLE}")),
        ("README.md", page("Android app", f"Get the Android app. {KETTLE}")),
    ],
    "platforms": [
        ("ios.md", page("Sending a message", f"{KETTLE} Swipe left.")),
        ("android.md", page("Sending a message", f"{KETTLE} Swipe right.")),
    ],
    "symbols": [
        ("sdk.md", page("C++ SDK", "Install the package, add your token and call the client in C++.")),
        ("sdk.md", page("C# SDK", "Install the package, add your token and call the client in C#.")),
    ],
    "numbers": [("a.md", page("Error 401", KETTLE)), ("b.md", page("Error 403", KETTLE + " Then wait."))],
    "long titles": [("a.md", page(LONG + "hot", KETTLE)), ("a.md", page(LONG + "cold", TOASTER))],
    "no letters": [("a.md", page("???", KETTLE)), ("b.md", page("🙂", TOASTER))],
    "rows": [("a.csv", sheet(("Cleaning", KETTLE))), ("b.csv", sheet(("Cleaning", TOASTER)))],
    "row numbers": [("a.csv", numbered((1, "Kettle", KETTLE))), ("b.csv", numbered((1, "Toaster", TOASTER)))],
    "long ids": [
        ("a.csv", numbered(("KB-1", "Kettle", KETTLE))),
        ("b.csv", numbered(("KB-1", "Toaster", TOASTER))),
    ],
    "translation": [
        ("a.jsonl", translated("de", "Entkalken", "Mit Essig.")),
        ("a.jsonl", translated("en-US", "Descaling", "With vinegar.")),
    ],
}


@pytest.mark.parametrize("files", DIFFERENT.values(), ids=DIFFERENT)
def test_a_later_upload_does_not_replace_another_article(bring, files):
    bring(dict(files[:1]))
    first = bodies()
    bring(dict(files[1:]))
    both = bodies()
    assert len(both) == len({*Article.objects.values_list("problem_type", flat=True)}) == 2
    assert first.items() <= both.items()

    for file in files:
        bring(dict([file]))
    assert (bodies(), Article.history.count()) == (both, 2)


@pytest.mark.parametrize("files", DIFFERENT.values(), ids=DIFFERENT)
def test_a_folder_keeps_them_apart_and_another_file_changes_no_key(db, tmp_path, files):
    folder = {f"articles/{part}/{name}": text for part, (name, text) in zip("bc", files, strict=True)}
    load_product(write_folder(tmp_path, folder))
    both = bodies()
    assert len(both) == 2

    loaded = load_product(write_folder(tmp_path, folder | {"articles/a.md": page("Overview", "Lamps glow.")}))
    assert (loaded.added, loaded.unchanged) == (1, 2)
    assert both.items() <= bodies().items()


def test_keys_do_not_depend_on_the_order_of_the_rows(bring):
    found = []
    for rows in permutations([("C++ SDK", "One"), ("C# SDK", "Two"), ("C# SDK", "Three")]):
        Article.objects.all().delete()
        bring({"a.csv": sheet(*rows)})
        found.append(bodies())
    assert len(found[0]) == 3
    assert "c_sdk" in found[0]
    assert found == [found[0]] * 6


SAME = {
    "new edition": [{"manual.txt": KETTLE}, {"manual.txt": KETTLE.replace("month", "week") + " Rinse it."}],
    "rewritten": [{"a.md": page("Kettle care", KETTLE)}, {"a.md": page("Kettle care", "Call us instead.")}],
    "retitled": [{"a.md": page("Descaling", KETTLE)}, {"a.md": page("Limescale", KETTLE)}],
    "moved": [{"a.md": page("Descaling", KETTLE)}, {"b.md": page("Descaling", KETTLE + " Rinse it.")}],
    "row retitled": [{"a.csv": sheet(("Descaling", KETTLE))}, {"a.csv": sheet(("Limescale", KETTLE))}],
    "row with an id": [{"a.csv": numbered((7, "Old", "One"))}, {"a (1).csv": numbered((7, "New", "Two"))}],
    "ids of its own": [
        {"a.csv": numbered(("KB-1", "Old", "One"))},
        {"a.csv": numbered(("KB-1", "New", "Two"))},
    ],
    "id and title": [
        {"a.csv": numbered(("KB-1", "Care", KETTLE))},
        {"b.csv": numbered(("KB-1", "Care", "Call us instead."))},
    ],
    "dated heading": [
        {"manual.txt": f"Manual\n\nAcme kettle v1.0, March 2026\n{KETTLE}"},
        {"manual.txt": f"Manual\n\nAcme kettle v1.1, June 2027\n{KETTLE}"},
    ],
    "next version": [
        {"care.md": page("Descaling", KETTLE)},
        {"care_v2.md": page("Descaling", KETTLE.replace("vinegar", "lemon"))},
    ],
    "saved again": [{"faq.csv": sheet(("Overview", "One"))}, {"faq (1).csv": sheet(("Overview", "Two"))}],
}


@pytest.mark.parametrize(("before", "after"), SAME.values(), ids=SAME)
def test_a_changed_file_updates_its_article(bring, before, after):
    bring(before)
    key = Article.objects.get().key
    bring(after)
    assert (Article.objects.get().key, Article.history.count()) == (key, 2)


@pytest.mark.parametrize(("title", "is_same"), [("AX100 manual 2027", True), ("BZ200 manual 2026", False)])
def test_a_manual_s_title_may_name_another_edition_but_not_another_model(title, is_same):
    old = Text("", "AX100 manual 2026", f"{KETTLE} {TOASTER} " * 5, "manual.pdf", "", "")
    new = Text("", title, old.body + "Rinse it twice.", "manual (1).pdf", "", "")
    setting = Setting(is_page=True, is_same_file=False, ids_hold=False)
    assert (likeness(new, old) >= likeness_needed(new, old, setting)) == is_same


def test_a_renamed_sheet_is_known_by_its_other_rows(bring):
    bring({"faq.csv": sheet(("A", "One"), ("B", "Two"), ("C", "Three"))})
    bring({"faq-march.csv": sheet(("A", "One"), ("B", "Two"), ("C", "Rewritten"))})
    assert bodies() == {"a": "One", "b": "Two", "c": "Rewritten"}


def test_two_products_sheets_may_ask_the_same_questions(bring):
    bring({"kettle.csv": sheet(("How do I clean it?", KETTLE), ("What does it cost?", "Thirty euros"))})
    bring({"toaster.csv": sheet(("How do I clean it?", TOASTER), ("What does it cost?", "Forty euros"))})
    assert len(bodies()) == 4


@pytest.mark.parametrize(("names", "rows"), [(("kb-jan", "kb-feb"), 2), (("kb", "kb"), 3)])
def test_ids_hold_in_a_sheet_that_has_come_again(bring, names, rows):
    others = [(number, f"Title {number}", "Text") for number in range(2, rows + 1)]
    bring({f"{names[0]}.csv": numbered((1, "Old", "One"), *others)})
    bring({f"{names[1]}.csv": numbered((1, "New", "Two"), *others)})
    assert (len(bodies()), bodies()["old"]) == (rows, "Two")


@pytest.mark.parametrize(("beside", "count"), [(KETTLE, 2), (TOASTER, 4)])
def test_a_path_names_its_article_if_the_files_beside_it_have_come_again(bring, beside, count):
    bring({"index.md": page("Overview", "Billing runs monthly."), "usage.md": page("Usage", KETTLE)})
    bring({"index.md": page("Overview", "Invoices come by post."), "usage.md": page("Usage", beside)})
    assert len(bodies()) == count


def test_a_file_that_moves_in_a_folder_may_be_reworded_too(db, tmp_path):
    load_product(write_folder(tmp_path / "1", {"articles/help/care.md": page("Descaling", KETTLE)}))
    moved = {"articles/kettles/care.md": page("Descaling", KETTLE.replace("vinegar", "lemon"))}
    assert load_product(write_folder(tmp_path / "2", moved)).changed == 1


def test_renumbered_rows_keep_their_articles(bring):
    bring({"faq.csv": numbered((1, "A", "One"), (2, "B", "Two"), (3, "C", "Three"))})
    bring({"faq.csv": numbered((1, "New", "Four"), (2, "B", "Changed"), (4, "C", "Three"))})
    assert bodies() == {"a": "One", "b": "Changed", "c": "Three", "new": "Four"}


def test_two_sheets_of_one_name_that_both_count_from_one(bring):
    bring({"faq.csv": numbered((1, "A", "One"), (2, "B", "Two"))})
    bring({"faq.csv": numbered((1, "C", "Three"), (2, "D", "Four"))})
    bring({"faq.csv": numbered((1, "A", "One"), (2, "Renamed", "Two"))})
    assert bodies() == {"a": "One", "b": "Two", "c": "Three", "d": "Four"}


def test_a_file_that_is_given_twice_is_imported_once(bring):
    bring({"faq.csv": sheet(("A", "One")), "faq (1).csv": sheet(("A", "One"))})
    assert bodies() == {"a": "One"}


def test_a_translation_with_the_same_key_gets_its_own(bring):
    rows = [("kettle", "de", "Kessel", "Eins"), ("kettle", "en", "Kettle", "One")]
    for _ in range(2):
        bring({"a.csv": sheet(*rows, header="key,locale,title,body")})
        assert bodies() == {"kettle": "One", "kettle_de": "Eins"}


def test_articles_with_no_source_are_adopted(bring, product):
    ArticleFactory(product=product, key="", title="Manual", body=KETTLE)
    ArticleFactory(product=product, key="", title="Refunds", body="Old")
    ArticleFactory(product=product, key="360001", title="Old title", body="Old")

    bring({"manual.txt": KETTLE, "a.csv": sheet(("Refunds", "New")), "b.csv": numbered((360001, "T", "New"))})

    assert bodies() == {"manual": KETTLE, "refunds": "New", "360001": "New"}
    assert Article.objects.get(key="manual").source == "manual.txt"
    assert Article.history.filter(key="manual").count() == 1


def test_a_file_cannot_take_the_key_of_another_in_the_folder(db, tmp_path):
    load_product(write_folder(tmp_path, {"articles/a.md": page("Care", KETTLE)}))
    with pytest.raises(Refused, match="The key “care” is also used at"):
        load_product(write_folder(tmp_path, {"articles/b.md": f"---\nkey: care\n---\n# Toasters\n{TOASTER}"}))


@pytest.mark.parametrize(
    ("text", "assumed", "choice", "count"),
    [(TOASTER, "another article than", "same", 1), (KETTLE + " Rinse.", "a new edition of", "separate", 2)],
)
def test_the_admin_can_overrule_what_was_assumed(bring, upload, press, text, assumed, choice, count):  # noqa: F811
    bring({"manual.txt": KETTLE})
    job = upload({"manual.txt": text})
    assert f"Taken as {assumed}" in press(job, "choice", choice="include").text

    press(job, "choice", choice=choice, row=job.rows.get().name)
    finish()
    press(job, "confirm")
    finish()

    assert len(bodies()) == count
    assert text in bodies().values()


def test_admin_s_form_finds_a_free_key_and_adds_once(pages, product):  # noqa: F811
    ArticleFactory(product=product, key="renamed", title="C SDK", problem_type="c_sdk")
    for title in ("C++ SDK", "C# SDK", "C# SDK", "???"):
        form = {"product": product.pk, "title": title, "body": "Text", "audience": "public"}
        pages.post("/admin/knowledge/article/add/", form | {"status": "validated"})
    types = list(Article.objects.order_by("pk").values_list("problem_type", flat=True))
    assert types[:3] == ["c_sdk", "c_sdk_2", "c_sdk_3"]
    assert len(types) == 4
