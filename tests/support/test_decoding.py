import pytest

from support.decoding import decode


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("title,body\nPrice,The plan costs £5 a month.\n", "cp1252"),
        ('title,body\nPrices,"Basic is £5 a month, Pro is £12, and Team £ 40."\n', "cp1252"),
        ("title,body\nPrices,It’s £50 a year – or €60.\n", "cp1252"),
        ("title,body\nŁódź,Nie mogę zalogować się do konta. Proszę o pomoc.\n", "cp1250"),
        ("Bonjour, la pièce jointe ne s’ouvre pas. Merci de vérifier.\n", "cp1252"),
        ("Problème", "cp1252"),
        ("Il file inviato è vuoto.", "cp1252"),
        ("12:00 INFO the upload has started\n" * 50 + "12:01 не удалось загрузить файл\n", "cp1251"),
        ("同期が止まります。画面を確認してください。\n", "iso2022_jp"),
        ("同期が止まります。①画面を確認してください。\n", "cp932"),
        ("동기화가 멈췄습니다. 화면을 확인해 주세요.\n", "cp949"),
        ("\x1b[31mERROR\x1b[0m the upload failed\n", "ascii"),
        ("title,body\nСброс,Откройте меню\n", "cp1251"),
    ],
)
def test_text_without_a_label_is_read_rightly(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("name", ["Größe", "José"])
def test_a_short_utf8_name_is_read_under_a_latin_label(name):
    assert decode(name.encode(), "iso-8859-1") == name


@pytest.mark.parametrize("label", ["unicode-1-1-utf-7", "IBM850", "cp437"])
def test_a_label_that_only_mail_uses_is_followed(label):
    assert decode("Die Größe ändert sich.".encode(label), label) == "Die Größe ändert sich."


@pytest.mark.parametrize("label", ["base64", "rot13", "punycode", "unicode_escape", "unknown-8bit", "a\0"])
def test_a_label_that_is_no_charset_is_ignored(label):
    assert decode(rb"C:\new-folder", label) == r"C:\new-folder"
