from django.contrib import admin

from agents.admin.display import KeyedBySession
from agents.models import ArticleRequest


@admin.register(ArticleRequest)
class ArticleRequestAdmin(KeyedBySession):
    fields = ["ticket", "actor", "article", "failure", "session"]
    list_display = ["__str__", "article", "article__status", "failure", "actor"]
    list_filter = ["article__status", "ticket__product"]
    list_select_related = ["article", "actor"]
    ordering = ["-pk"]
