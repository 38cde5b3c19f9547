import pytest

from agents.diagnosis.translations.actions import save_translation
from agents.folders import dump_product, load_product
from agents.models import Translation
from support.errors import Refused

pytestmark = pytest.mark.django_db

WORDS = {"Is the icon grey?": "Ist es grau?", "yes": "Ja", "no": "Nein", "By the clock.": "Bei der Uhr."}
FILE = """\
German:
  - Is the icon grey?: Ist es grau?
    yes: Ja
    no: Nein
    By the clock.: Bei der Uhr.
"""


@pytest.fixture
def folder(sync, article, tmp_path):
    sync.add_runbook()
    dump_product(sync.product, tmp_path / "first")
    (tmp_path / "first" / "translations.yaml").write_text(FILE)
    return tmp_path / "first"


def test_translations_are_loaded_and_dumped(folder, product, tmp_path):
    assert not [each for each in load_product(folder).warnings if "translation" in each]
    save_translation(product=product, language="de", words={"Edited since.": "Alt."}, actor=None)
    dump_product(product, tmp_path / "second")
    Translation.objects.all().delete()

    load_product(tmp_path / "second")

    assert [(each.language, each.words) for each in Translation.objects.all()] == [("de", WORDS)]


def test_a_load_keeps_an_admins_correction_unless_told_to_overwrite(folder, product, admin):
    save_translation(product=product, language="de", words=WORDS | {"yes": "Ja, grau"}, actor=admin)

    assert any("keeps what was edited in Admin" in each for each in load_product(folder).warnings)
    assert Translation.objects.get().words["yes"] == "Ja, grau"
    load_product(folder, overwrite=True)
    assert Translation.objects.get().words == WORDS


def test_an_entry_that_matches_nothing_is_warned_of(folder):
    (folder / "translations.yaml").write_text(FILE.replace("the icon", "it"))
    assert any("is not used" in each for each in load_product(folder).warnings)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (FILE.replace("German", "Elvish"), "is no language"),
        (FILE.replace("Nein", "ja"), "already stands for"),
        (FILE.replace("Nein", "[a]"), "where text belongs"),
        ("de: Hallo", "must be a list"),
        ("de: [{}]", "nothing to translate"),
    ],
)
def test_a_wrong_file_is_refused_with_its_place(folder, text, error):
    (folder / "translations.yaml").write_text(text)
    with pytest.raises(Refused, match=f"translations.yaml.*{error}"):
        load_product(folder)
    assert not Translation.objects.exists()
