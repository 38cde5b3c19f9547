import re
import uuid
from collections.abc import Collection, Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator, URLValidator
from django.db import models, transaction
from simple_history.models import HistoricalRecords

from knowledge.models import edits, keys
from support.models import Category, Product

UNKNOWN = "?"  # the digest of a value that was imported into another desk
LOCALE = re.compile(r"^[a-z]{2,3}(-[a-z0-9]{1,8}){0,3}\Z")


def normalize_locale(tag: str) -> str:
    """Turns “pt_BR” into pt-br, which is how Django writes a language."""
    return tag.strip().lower().replace("_", "-")


class Audience(models.TextChoices):
    PUBLIC = "public", "Public: the AI may quote it to customers"
    STAFF = "staff", "Staff only"


class ArticleQuerySet(models.QuerySet["Article"]):
    def retrievable(self, *, for_staff: bool = False) -> "ArticleQuerySet":
        validated = self.filter(status=Article.Status.VALIDATED)
        return validated if for_staff else validated.filter(audience=Audience.PUBLIC)

    def product_ids(self) -> list[int]:
        return list(self.values_list("product", flat=True).order_by().distinct())

    def keys_taken(self) -> set[str]:
        """The keys in use, and problem types left by a change of key, which a new article would share."""
        taken = set()
        for key, title, problem_type in self.order_by().values_list("key", "title", "problem_type"):
            taken.add(key)
            if problem_type != key and problem_type == keys.key_from(title):
                taken.add(problem_type)
        return taken

    @transaction.atomic
    def bulk_create(self, objs: Iterable[Any], *args: Any, **kwargs: Any) -> list[Any]:
        articles = list(objs)
        Revision.advance(*(article.product_id for article in articles))
        return super().bulk_create(articles, *args, **kwargs)

    @transaction.atomic
    def update(self, **changes: Any) -> int:
        Revision.advance(*self.product_ids(), *self._moved_to(changes))
        return super().update(**changes)

    def _moved_to(self, changes: dict[str, Any]) -> Iterable[int]:
        target: Any = changes.get("product", changes.get("product_id"))
        if hasattr(target, "resolve_expression"):  # as bulk_update passes
            return self.values_list(target, flat=True)
        return [getattr(target, "pk", target)] if target else []

    @transaction.atomic
    def delete(self) -> tuple[int, dict[str, int]]:
        Revision.advance(*self.product_ids())
        return super().delete()


class Article(models.Model):
    class Status(models.TextChoices):
        DRAFT = "draft"
        VALIDATED = "validated"
        OUTDATED = "outdated"

    product = models.ForeignKey(Product, on_delete=models.CASCADE, related_name="articles")
    key = models.CharField(max_length=200, blank=True, help_text="Made from the title if left empty.")
    title = models.CharField(max_length=500)
    body = models.TextField(blank=True, help_text="Markdown.")
    examples = models.JSONField(default=list, blank=True, help_text="How customers put it, one on each line.")
    problem_type = models.CharField(max_length=200, blank=True, help_text="The key, if left empty.")
    feature = models.CharField(max_length=200, blank=True)
    category = models.ForeignKey(Category, on_delete=models.SET_NULL, null=True, blank=True)
    audience = models.CharField(max_length=10, choices=Audience, default=Audience.PUBLIC)
    status = models.CharField(
        max_length=10, choices=Status, default=Status.VALIDATED, help_text="Only validated articles are used."
    )
    locale = models.CharField(
        max_length=35,
        blank=True,
        validators=[RegexValidator(LOCALE, "Use a language tag, such as de or pt-br.")],
        help_text="Its language, such as de or pt-br. Empty if unknown.",
    )
    # A file's path or another desk's name. It is empty for an article that was written here.
    source = models.CharField(max_length=500, blank=True)
    source_id = models.CharField("id in the source", max_length=200, blank=True)
    source_url = models.CharField(
        "source URL",
        max_length=2000,
        blank=True,
        validators=[URLValidator(schemes=["http", "https"])],
        help_text="The page that it was taken from.",
    )
    # The digests are left out of the history, so that going back to an earlier version counts as an edit.
    imported_digests = models.JSONField(default=dict, blank=True, editable=False)
    updated_at = models.DateTimeField(auto_now=True)
    history = HistoricalRecords(excluded_fields=["updated_at", "imported_digests"])

    objects = ArticleQuerySet.as_manager()

    class Meta:
        ordering = ["product_id", "key"]
        constraints = [
            models.UniqueConstraint(
                fields=["product", "key"],
                name="article_key_unique_in_product",
                violation_error_message="This product already has an article with that key.",
            )
        ]

    def __str__(self) -> str:
        return self.title

    @transaction.atomic
    def save(self, *args: Any, **kwargs: Any) -> None:
        moved_from = Article.objects.filter(pk=self.pk).values_list("product", flat=True) if self.pk else []
        Revision.advance(self.product_id, *moved_from)  # first, so that a key that is free stays free
        self.fill_defaults()
        if self._state.adding and not self.imported_digests:  # a script made it, which is no admin's edit
            made = edits.digests(self.as_fields())
            self.imported_digests = {name: made[name] for name in made if name not in edits.HIDING}
        super().save(*args, **kwargs)

    @transaction.atomic
    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        Revision.advance(self.product_id)
        return super().delete(*args, **kwargs)

    def as_fields(self) -> dict[str, Any]:
        """The article as a file would give it."""
        fields = {name: getattr(self, name) for name in (*edits.EDITABLE, "source", "source_id")}
        category = self.category.name if self.category else ""
        return fields | {"body": edits.tidy_body(self.body), "category": category}

    @property
    def version(self) -> str:
        """A digest that changes when the title or the body does."""
        return edits.digest([self.title, self.body])

    @property
    def edited_fields(self) -> list[str]:
        """The names of the fields that differ from what the last import gave."""
        return edits.edited(self.as_fields(), self.imported_digests)

    @property
    def was_imported(self) -> bool:
        return bool(self.source or self.imported_digests.get("title", "") not in ("", UNKNOWN))

    @property
    def is_edited(self) -> bool:
        return self.was_imported and bool(self.edited_fields)

    def fill_defaults(self) -> None:
        if not self.key:
            others = Article.objects.filter(product=self.product_id).exclude(pk=self.pk)
            self.key = keys.free_key(keys.key_from(self.title), others.keys_taken())
        self.problem_type = self.problem_type or self.key

    def clean_fields(self, exclude: Collection[str] | None = None) -> None:
        self.locale = normalize_locale(self.locale)
        super().clean_fields(exclude)

    def clean(self) -> None:
        self.fill_defaults()
        if not (self.body.strip() or self.examples):
            raise ValidationError({"body": "An article needs a body or examples."})
        if self.category and self.category.product_id != self.product_id:
            raise ValidationError({"category": "This category belongs to another product."})


class Revision(models.Model):
    """Its token changes with every edit to a product's articles, which makes each process's index stale."""

    product = models.OneToOneField(Product, on_delete=models.CASCADE, primary_key=True, related_name="+")
    token = models.UUIDField()

    def __str__(self) -> str:
        return str(self.token)

    @classmethod
    def advance(cls, *product_ids: int) -> None:
        Revision.objects.bulk_create(
            [cls(product_id=product_id, token=uuid.uuid4()) for product_id in sorted(set(product_ids))],
            update_conflicts=True,
            unique_fields=["product"],
            update_fields=["token"],
        )


class Embedding(models.Model):
    """An article's vectors, kept so that only changed text is embedded again."""

    article = models.OneToOneField(Article, on_delete=models.CASCADE, primary_key=True, related_name="+")
    digest = models.CharField(max_length=64)
    vectors = models.BinaryField()

    def __str__(self) -> str:
        return self.digest


class Image(models.Model):
    """A picture that came with an import. Any of the product's articles shows it by naming its address."""

    product = models.ForeignKey(Product, on_delete=models.CASCADE, related_name="+")
    name = models.CharField(max_length=50)  # It is made from the content, so a picture is stored once.
    content = models.BinaryField()
    imported_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["product", "name"], name="image_name_unique_in_product")
        ]

    def __str__(self) -> str:
        return self.name
