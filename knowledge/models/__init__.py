from knowledge.models.articles import Article, ArticleQuerySet, Audience, Embedding, Revision
from knowledge.models.imports import Import, ImportFile, ImportRow

__all__ = [
    "Article",
    "ArticleQuerySet",
    "Audience",
    "Embedding",
    "Import",
    "ImportFile",
    "ImportRow",
    "Revision",
]
