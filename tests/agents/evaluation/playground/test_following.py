"""What happens to saved cases, their results and other records when their article changes."""

import json
from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from agents.evaluation.calibration import actions as marking
from agents.evaluation.calibration import evidence
from agents.evaluation.playground import scores
from agents.models import CaseResult, CaseRun, Diagnosis, Mark, SavedCase
from knowledge.models import Article
from tests.agents.driving import work
from tests.agents.evaluation.playground.test_cases import one_turn, run, start_page, upload
from tests.factories import ArticleFactory, ProductFactory, TicketFactory

ARTICLES, CASES = "/admin/knowledge/article/", "/admin/agents/savedcase/"
STOPPED, INVOICE = "<i>My files</i> have stopped syncing", "Download an invoice"


@pytest.fixture
def invoices(product):
    return ArticleFactory(product=product, key="invoices", title=INVOICE, body="Each is under Billing.")


@pytest.fixture
def ran(pages, product, article, invoices):
    """The local reasoner has got both cases right."""
    upload(
        pages, product, {"text": STOPPED, "expected": article.key}, {"text": INVOICE, "expected": "invoices"}
    )
    return run(pages, product).request["PATH_INFO"]


def edit(pages, article, at="change", **changes):
    article.refresh_from_db()
    fields = {name: getattr(article, name) for name in ("title", "body", "key", "problem_type")}
    form = fields | {"product": article.product_id, "audience": "public", "status": "validated"} | changes
    page = pages.post(f"{ARTICLES}{article.pk}/{at}/", form, follow=True)
    assert page.redirect_chain
    return page


def scores_of(product):
    """How many cases the first run counts, its top-1 and recall, and what the recommendation is given."""
    figures = scores.compare(CaseRun.objects.first()).now.figures
    guesses = [each[0].is_right for each in evidence.gather(evidence.Scope(product.pk), "local").cases]
    return figures["count"], figures["top1"], figures["recall5"], guesses


BOTH_RIGHT, ONE_LEFT_OUT = (2, 1, 1, [True, True]), (1, 1, 1, [True])


def downloaded(pages):
    chosen = {"action": "download", "_selected_action": list(SavedCase.objects.values_list("pk", flat=True))}
    return [json.loads(line)["expected"] for line in pages.post(CASES, chosen).text.splitlines()]


def test_cases_and_earlier_runs_follow_a_new_key_and_a_revert(pages, product, article, ran):
    edit(pages, article, key="paused")
    assert (downloaded(pages), scores_of(product)) == (["paused", "invoices"], BOTH_RIGHT)
    comparison = run(pages, product).context["comparison"]
    assert (comparison.has_same_cases, comparison.better, comparison.worse) == (True, [], [])
    assert Article.objects.get(key="paused").problem_type == "sync_paused"  # which runbooks and checks name

    edit(pages, article, at=f"history/{article.history.earliest().pk}", key="sync_paused")
    assert (downloaded(pages), scores_of(product)) == (["sync_paused", "invoices"], BOTH_RIGHT)


def test_a_case_that_is_added_in_admin_follows_too(pages, product, article):
    assert pages.get(f"{CASES}add/").status_code == 200
    pages.post(f"{CASES}add/", {"product": product.pk, "text": STOPPED, "expected": article.key})
    edit(pages, article, key="paused")
    assert downloaded(pages) == ["paused"]


def test_they_follow_two_articles_that_swap_keys(pages, product, article, invoices, ran):
    for each, key in [(article, "spare"), (invoices, "sync_paused"), (article, "invoices")]:
        edit(pages, each, key=key)

    assert (downloaded(pages), scores_of(product)) == (["invoices", "sync_paused"], BOTH_RIGHT)
    run(pages, product)
    assert scores_of(product) == BOTH_RIGHT


def test_they_follow_a_key_that_is_changed_in_bulk_and_then_given_to_another(pages, product, article, ran):
    Article.objects.filter(pk=article.pk).update(key="paused")
    ArticleFactory(product=product, key="sync_paused", title="Something else")

    assert (downloaded(pages), scores_of(product)) == (["paused", "invoices"], BOTH_RIGHT)
    assertContains(pages.get(f"{CASES}{SavedCase.objects.first().pk}/change/"), 'value="paused"')


@pytest.mark.parametrize("in_bulk", [False, True])
def test_a_deletion_names_the_cases_that_it_breaks(pages, product, article, ran, in_bulk):
    address = ARTICLES if in_bulk else f"{ARTICLES}{article.pk}/delete/"
    form = {"action": "delete_selected", "_selected_action": article.pk} if in_bulk else {}
    before = pages.post(address, form) if in_bulk else pages.get(address)
    after = pages.post(address, form | {"post": "yes"}, follow=True)

    assertContains(before, "would break 1 saved case")
    assertContains(after, "broke 1 saved case")
    assertNotContains(after, "would break")
    policy = pages.get(reverse("admin:product_thresholds", args=[product.pk]), follow=True)
    others = [pages.get(each) for each in (ran, start_page(product), f"{CASES}?broken=yes")]
    for page in [before, after, policy, *others]:
        assertContains(page, "&lt;i&gt;My files")
    assert (downloaded(pages), scores_of(product)) == (["sync_paused", "invoices"], ONE_LEFT_OUT)
    assert run(pages, product).context["run"].total == 1


@pytest.mark.parametrize("field", ["status", "audience", "product"])
def test_a_case_is_left_out_while_the_ai_cannot_cite_its_article(pages, product, article, ran, field):
    value = {"status": "outdated", "audience": "staff", "product": ProductFactory().pk}[field]

    assertContains(edit(pages, article, **{field: value}), "This change broke 1 saved case")
    assert scores_of(product) == ONE_LEFT_OUT

    assertNotContains(edit(pages, article, product=product.pk, key="paused"), "broke")
    assert scores_of(product) == BOTH_RIGHT


def test_marking_articles_as_drafts_names_their_cases(pages, product, article, invoices, ran):
    form = {"action": "mark_draft", "_selected_action": [article.pk, invoices.pk]}
    assertContains(pages.post(ARTICLES, form, follow=True), "This change broke 2 saved cases")

    ArticleFactory(product=product)
    assertContains(pages.post(start_page(product)), "is broken", status_code=409)


def test_a_new_article_with_the_key_mends_the_case(pages, product, article, ran):
    edit(pages, article, key="paused")
    Article.objects.get(key="paused").delete()
    again = ArticleFactory(product=product, key="paused")
    assert scores_of(product) == BOTH_RIGHT

    edit(pages, again, key="stopped")
    assert (downloaded(pages), scores_of(product)) == (["stopped", "invoices"], BOTH_RIGHT)


def test_an_article_that_is_renamed_to_a_deleted_key_takes_no_cases(pages, product, article, invoices, ran):
    article.delete()
    edit(pages, invoices, key="sync_paused")

    assert (downloaded(pages), scores_of(product)) == (["sync_paused (removed)", "sync_paused"], ONE_LEFT_OUT)


def test_a_case_that_breaks_during_a_run_is_passed(pages, product, invoices, ran):
    pages.post(start_page(product))
    invoices.delete()
    one_turn()

    assert [each.case.text for each in scores.finished_runs(product.pk).last().results.all()] == [STOPPED]
    assert scores.finished_runs(product.pk).count() == 2


def test_released_cases_are_linked_even_if_their_key_dangles(pages, product, article, invoices, ran):
    SavedCase.objects.update(article=None)
    Article.objects.filter(pk=article.pk).update(key="paused")
    SavedCase.objects.bulk_create(SavedCase(product=product, text="?", expected=key) for key in ("", "gone"))

    migration = import_module("agents.migrations.0009_link_released_cases")
    migration.link_cases(apps, None)
    migration.date_results(apps, None)

    assert [case.article for case in SavedCase.objects.all()] == [article, invoices, None, None]
    assert [case.expected for case in SavedCase.objects.broken()] == ["gone"]
    assert {each.judged_at for each in CaseResult.objects.all()} == {CaseRun.objects.get().ended_at}
    assert scores_of(product) == BOTH_RIGHT


def test_naming_the_cited_article_under_its_new_key_marks_a_diagnosis_right(pages, product, article, staff):
    TicketFactory(product=product, subject=STOPPED, body=STOPPED)
    work()
    edit(pages, article, key="paused")

    marking.mark(
        diagnosis=Diagnosis.objects.get(),
        actor=staff,
        verdict=Mark.Verdict.WRONG,
        article=Article.objects.get(),
    )

    assert Mark.objects.get().is_right


def test_an_old_link_finds_the_article_while_it_is_public(pages, product, article, customer, signed_in):
    link = f"{reverse('help:article', args=[product.slug])}?key=sync_paused"
    edit(pages, article, key="paused")
    assertContains(signed_in(customer).get(link, follow=True), article.title)

    edit(pages, article, audience="staff")
    assert signed_in(customer).get(link).status_code == 404
