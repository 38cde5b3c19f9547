import pytest

from knowledge.passages import MAX_WINDOW
from knowledge.ranking import Ranker
from tests.knowledge.ranked import ALL, HIGH, INVOICES, LOW, document


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_clear_match_proceeds_however_few_the_articles(rank, size):
    best, *others = rank(
        ALL[:size], "My files stopped syncing\nThe tray icon has been grey since this morning."
    )
    assert best.key == "paused"
    assert best.confidence >= HIGH
    assert all(other.confidence < LOW and other.score < best.score for other in others)


@pytest.mark.parametrize("size", [1, 2, 3])
@pytest.mark.parametrize(
    "query", ["Are you hiring designers in Lisbon?", "Is the zoo open to dogs in winter?"]
)
def test_unrelated_text_is_low(rank, size, query):
    assert max((hit.confidence for hit in rank(ALL[:size], query)), default=0) < LOW


def test_a_tie_is_worth_a_question(rank):
    twins = [document(name, f"Install the app on {name}") for name in ("Windows", "Android")]
    assert LOW <= rank(twins, "install the app")[0].confidence < HIGH


def test_examples_are_matched_but_never_quoted(rank):
    best = rank(ALL, "VAT statement")[0]
    assert (best.key, best.passage, best.passages) == ("invoices", INVOICES.body, (INVOICES.body,))


def test_a_typo_still_finds_its_article(rank):
    assert rank(ALL, "choose a new pasword")[0].key == "password"


@pytest.mark.parametrize(
    ("title", "query"),
    [
        ("无法同步文件", "我的文件不能同步了"),
        ("ซิงค์ไฟล์ไม่ได้", "ทำไมซิงค์ไฟล์ช้า"),
        ("비밀번호 재설정", "비밀번호를 잊었어요"),
        ("भुगतान विफल", "मेरा भुगतान नहीं हुआ"),
        ("Сброс пароля", "СБРОС не работает"),
        ("Error E507", "ｅ５０７"),
    ],
)
def test_any_script_is_matched(rank, title, query):
    assert rank([*ALL, document("wanted", title)], query)[0].key == "wanted"


def manual(steps, *, proxy_at):
    lines = [f"{number}. " + "Pick the colours and fonts. " * 22 + "Save." for number in range(steps)]
    lines[proxy_at] += " Error E902 means the proxy certificate has expired."
    return document("manual", "Manual", "\n \n".join(lines))


def test_an_article_of_many_passages_is_given_whole(rank):
    article = manual(7, proxy_at=5)
    hit = rank([*ALL, article], "proxy certificate error E902")[0]
    assert len(article.passages) == 7
    assert (hit.passage, hit.passages, hit.is_excerpt) == (article.passages[5], (article.body,), False)


@pytest.mark.parametrize(("best", "steps"), [(0, range(9)), (10, range(6, 15)), (19, range(11, 20))])
def test_a_longer_one_gives_an_unbroken_excerpt_around_the_best_passage(best, steps):
    article = manual(20, proxy_at=best)
    hit = Ranker([article]).rank("proxy certificate error E902")[0]
    assert hit.passages == ("\n \n".join(article.passages[step] for step in steps),)
    assert len(hit.passages[0]) <= MAX_WINDOW
    assert hit.is_excerpt


def test_kept_articles_follow_the_limit_once_each(rank):
    hits = rank(ALL, "grey tray icon", limit=1, keep=["invoices", "paused", "invoices", "deleted"])
    assert [hit.key for hit in hits] == ["paused", "invoices"]


@pytest.mark.parametrize("query", ["", "???", "the of and", "\ud83d", "x" * 100_000], ids=range(5))
def test_a_query_with_nothing_to_match_is_low(rank, query):
    assert all(0 <= hit.confidence < LOW for hit in rank(ALL, query))


def test_articles_with_no_terms_can_be_indexed(rank):
    assert [hit.key for hit in rank([document("how", "How to?", "…")], "how", keep=["how"])] == ["how"]


def test_bm25_reads_to_the_end_of_a_long_query():
    assert Ranker(ALL).rank("lorem ipsum " * 8000 + "forgot password")[0].key == "password"


def test_bm25_alone_finds_nothing_without_a_word_in_common():
    assert Ranker(ALL).rank("I cannot log on") == []


def test_the_model_finds_an_article_with_no_word_in_common(embedding_model):
    ranker = Ranker(ALL, [embedding_model.embed(each.texts) for each in ALL])
    assert ranker.rank("I cannot log on", embedding_model.embed(["I cannot log on"])[0])[0].key == "password"
