import re
from collections.abc import Sequence
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.utils import timezone

from agents.evaluation.cases import Case, require_article
from agents.evaluation.playground import moves
from agents.models import CaseResult, CaseRun, SavedCase, Trial
from agents.reasoners import health
from knowledge.former_keys import as_removed
from knowledge.models import Article
from policies.models import KillSwitch
from support import limits
from support.errors import Conflict, Refused, Unavailable
from support.models import Category, Product, User
from support.redaction import redact
from tickets import access
from tickets.models import Message
from tickets.records.addresses import addresses_of, names_of

MOST_UPLOADED = 10_000
TRIALS_ARE_KEPT = timedelta(days=7)
SHORTEST_OWN_WORDS = 30  # Anyone might have written fewer characters than this.


@transaction.atomic
def try_ticket(
    *, actor: User, product: Product, category: Category | None, text: str, signed_in: bool
) -> Trial:
    access.require_admin(actor)
    require_the_ai()
    require_category(product, category)
    return moves.start(Trial(product=product, category=category, text=clean(text), signed_in=signed_in))


@transaction.atomic
def save_as_case(*, actor: User, trial: Trial, expected: str) -> SavedCase:
    """Saving the same text again changes its right article."""
    access.require_admin(actor)
    require_article(expected, set(trial.product.articles.values_list("key", flat=True)))
    trial.product.lock()  # A form that is sent twice must not add its case twice.
    same = {"product": trial.product, "category": trial.category, "text": trial.text}
    case = SavedCase.objects.filter(**same).first() or SavedCase(**same)
    case.expected = expected
    case.save()
    return case


@transaction.atomic
def save_case(*, actor: User, case: SavedCase) -> None:
    """Editing a case's text or category drops its results, because they say nothing of the new case."""
    access.require_admin(actor)
    if case.pk:
        case.results.exclude(case__text=case.text, case__category=case.category).delete()
    case.save()


def add_cases(*, actor: User, product: Product, cases: Sequence[Case]) -> tuple[int, int]:
    """Returns how many cases were added, and how many with the same text got another right article."""
    access.require_admin(actor)
    if len(cases) > MOST_UPLOADED:
        raise Refused(f"The file has {len(cases):,} cases; the limit is {MOST_UPLOADED:,}.")
    wanted = {clean(case.text): case.expected or "" for case in cases}
    with transaction.atomic():
        product.lock()
        stored = list(product.saved_cases.with_right_key())
        ids = dict(product.articles.values_list("key", "pk"))
        changed = [case for case in stored if wanted.get(case.text, case.right_key) != case.right_key]
        for case in changed:
            case.expected, case.article_id = wanted[case.text], ids.get(wanted[case.text])
        SavedCase.objects.bulk_update(changed, ["expected", "article"], batch_size=500)
        known = {case.text for case in stored}
        added = SavedCase.objects.bulk_create(
            SavedCase(product=product, text=text, expected=expected, article_id=ids.get(expected))
            for text, expected in wanted.items()
            if text not in known
        )
    return len(added), len(changed)


@transaction.atomic
def start_run(*, actor: User, product: Product) -> CaseRun:
    access.require_admin(actor)
    require_runnable(product)
    try:
        run = CaseRun.objects.create(product=product, actor=actor)
    except IntegrityError:
        raise Conflict(f"The cases of {product} are already running.") from None
    cases = product.saved_cases.usable().values_list("pk", flat=True)
    CaseResult.objects.bulk_create(CaseResult(run=run, case_id=case) for case in cases)
    moves.start_next_case(run)
    return run


def stop_run(*, actor: User, run: CaseRun) -> None:
    access.require_admin(actor)
    moves.end_run(run, "An admin stopped it.")


def follow(article: Article) -> None:
    """Just before a stored article is saved, its cases take the key that it is about to have."""
    stored = Article.objects.filter(pk=article.pk, product=article.product_id)
    if stored.exclude(key=article.key).exists():
        cases = SavedCase.objects.with_right_key().filter(product=article.product_id)
        cases.filter(right_key=article.key).update(expected=as_removed(article.key))
        cases.answered_by(stored).update(article=article, expected=article.key)


def forget(customer: User) -> None:
    """Nothing ties a case to a customer, so it goes if it holds their words, full name or address."""
    said = [
        *Message.objects.filter(author=customer).values_list("body", flat=True),
        *customer.chats.values_list("question", flat=True),
    ]
    written = [_words(redact(text)) for text in said if len(text) >= SHORTEST_OWN_WORDS]
    full_names = [_words(name) for name in names_of(customer) if len(name.split()) > 1]
    named = "|".join(map(re.escape, [*full_names, *addresses_of(customer)]))
    naming = re.compile(rf"(?<![\w.+-])({named})(?!\w)", re.IGNORECASE)

    def is_theirs(text: str) -> bool:
        return bool(naming.search(text)) or any(each in text for each in written)

    for rows in (SavedCase.objects.all(), Trial.objects.filter(run=None)):
        theirs = [pk for pk, text in rows.values_list("pk", "text") if is_theirs(_words(text))]
        rows.filter(pk__in=theirs).delete()


def sweep() -> None:
    """Empties old trials. Their rows stay, to show that the product has been tried."""
    old = Trial.objects.filter(session__ended_at__lt=timezone.now() - TRIALS_ARE_KEPT)
    old.exclude(text="").update(text="", findings={})


def clean(text: str) -> str:
    """Redacts text before it is stored: admins paste real tickets, and a case outlives its ticket."""
    return redact(limits.clean_text(text, name="text", limit=limits.MESSAGE_CHARACTERS))


def require_category(product: Product, category: Category | None) -> None:
    if category and category.product_id != product.pk:
        raise Refused(f"“{category.name}” is not a category of {product}.")


def require_the_ai() -> None:
    if KillSwitch.stops_the_ai():
        raise Unavailable("The kill switch is on, so the AI tries nothing.")
    if health.key_is_missing():
        raise Unavailable("There is no Anthropic API key. Set ANTHROPIC_API_KEY, or REASONER=local.")


def require_runnable(product: Product) -> None:
    require_the_ai()
    if not product.saved_cases.exists():
        raise Conflict(f"{product} has no saved cases. Save some in the playground, or upload a file.")
    if not product.articles.retrievable().exists():
        raise Conflict(f"{product} has no validated public article, so every case would go to staff.")
    if not product.saved_cases.usable().exists():
        raise Conflict(f"Every saved case of {product} is broken, so there is nothing to run.")


def _words(text: str) -> str:
    return " ".join(text.split())
