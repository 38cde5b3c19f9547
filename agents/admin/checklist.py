"""The steps from an empty install to a live product. Nobody ticks one: each is read from stored rows."""

from dataclasses import dataclass

from django.db.models import Q
from django.urls import reverse

from agents.models import Session
from agents.models.domains import DRAFTER
from policies.models import ConfidencePolicy
from support.models import Product, Role, User

ENDINGS_CHOSEN = "Chose how a fault ends"


@dataclass(frozen=True)
class Step:
    label: str
    url: str
    hint: str
    done: bool


def steps(product: Product | None) -> list[Step]:
    """With no product, the steps that need one lead to its form."""
    create = reverse("admin:support_product_add") + f"?mode={Product.Mode.DRAFT}"
    pages = pages_of(product) if product else {}
    settings = reverse("admin:support_product_change", args=[product.pk]) if product else create
    has_articles = bool(product and product.articles.retrievable().exists())
    return [
        Step(
            "Create a product",
            settings,
            "Each has its own articles, tools and policy. Start it in draft mode.",
            done=product is not None,
        ),
        Step(
            "Import articles",
            pages.get("Import articles", create),
            "The AI answers only from validated public articles.",
            done=has_articles,
        ),
        Step(
            "Try the playground",
            pages.get("Playground", create),
            "Type a ticket and see what the AI would do. Nothing is sent.",
            done=bool(product and Session.objects.filter(trial__product=product).exists()),
        ),
        Step(
            "Run in draft mode",
            reverse("portal:new") if product and product.mode == Product.Mode.DRAFT else settings,
            "Staff keep every ticket, and the AI suggests their reply. Open one as a customer would, "
            "then find it in the desk and mark its diagnosis right or wrong.",
            done=bool(product and Session.objects.filter(ticket__product=product, agent=DRAFTER).exists()),
        ),
        Step(
            "Set a threshold from the chart",
            pages.get("Confidence policy", create),
            "See how often the AI is right at each confidence, and choose where it may proceed.",
            done=bool(product and _has_threshold(product)),
        ),
        Step(
            "Choose how a fault ends",
            f"{settings}?endings" if product else create,
            _endings_hint(product),
            done=bool(product and _has_chosen_endings(product)),
        ),
        Step(
            "Invite the team",
            reverse("admin:support_user_add") + f"?role={Role.STAFF}",
            "Add their addresses and send them the desk's link. They sign in with a mailed code.",
            done=User.objects.team().count() > 1,
        ),
        Step(
            "Go live",
            settings,
            "Set the AI mode to “Live”, and the AI works each new ticket first.",
            done=bool(product and has_articles and product.mode == Product.Mode.LIVE),
        ),
    ]


def pages_of(product: Product) -> dict[str, str]:
    """Returns the addresses of the pages about this product, by label."""
    chosen = f"?product={product.pk}"
    return {
        "Articles": reverse("admin:knowledge_article_changelist") + f"?product__id__exact={product.pk}",
        "Import articles": reverse("admin:knowledge_article_import") + chosen,
        "Playground": reverse("playground") + chosen,
        "Saved cases": reverse("admin:agents_savedcase_changelist") + f"?product__id__exact={product.pk}",
        "Confidence policy": reverse("admin:product_thresholds", args=[product.pk]),
        "Insights": reverse("insights") + chosen,
        "Knowledge gaps": reverse("gaps") + chosen,
        "Set-up checklist": reverse("admin:index") + f"{chosen}#set-up",
    }


def _endings_hint(product: Product | None) -> str:
    hint = (
        "When a customer says that a fault is fixed and no check can prove it, staff review the ticket. "
        "Keep that, or accept the customer's word."
    )
    if product and not product.watch_hours:
        hint += " Watching for proof is off, so a fix that the customer never reports goes unnoticed."
    return hint


def _has_chosen_endings(product: Product) -> bool:
    accepted = Q(unproven_fixes=Product.UnprovenFixes.ACCEPT)
    return product.history.filter(accepted | Q(history_change_reason=ENDINGS_CHOSEN)).exists()


def _has_threshold(product: Product) -> bool:
    """A product has one if it has its own policy, or if someone has saved the system default."""
    saved_default = Q(product=None, history_type="~")
    return product.policies.exists() or ConfidencePolicy.history.filter(saved_default).exists()
