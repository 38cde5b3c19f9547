from django.db import models

from agents.models.sessions import Session
from knowledge.models import Article
from support.models import User
from tickets.models import Ticket


class ArticleRequest(models.Model):
    """A request for an article. Its session has no ticket, so it stays out of the ticket's record."""

    session = models.OneToOneField(
        Session, on_delete=models.CASCADE, primary_key=True, related_name="article_request"
    )
    ticket = models.ForeignKey(Ticket, on_delete=models.CASCADE, related_name="article_requests")
    actor = models.ForeignKey(
        User, verbose_name="asked by", on_delete=models.SET_NULL, null=True, blank=True, related_name="+"
    )
    article = models.ForeignKey(Article, on_delete=models.SET_NULL, null=True, blank=True, related_name="+")
    failure = models.TextField(blank=True, help_text="Why there is no article.")

    class Meta:
        ordering = ["pk"]
        verbose_name = "drafted article"

    def __str__(self) -> str:
        return f"Article from ticket {self.ticket_id}"
