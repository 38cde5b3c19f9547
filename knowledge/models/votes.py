from django.db import models

from knowledge.models.articles import Article


class Vote(models.Model):
    """One reader's answer to “Was this helpful?”. It holds no account, network address or time."""

    article = models.ForeignKey(Article, on_delete=models.CASCADE, related_name="votes", db_index=False)
    voter = models.CharField(max_length=32)  # a keyed digest, from help_centre/votes.py
    is_helpful = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["article", "voter"], name="one_vote_for_each_reader")]

    def __str__(self) -> str:
        return "Helpful" if self.is_helpful else "Not helpful"
