from knowledge.models.articles import Article, ArticleQuerySet, Audience, Embedding, Revision
from knowledge.models.images import Image
from knowledge.models.imports import Import, ImportFile, ImportRow

__all__ = [
    "Article",
    "ArticleQuerySet",
    "Audience",
    "Embedding",
    "Image",
    "Import",
    "ImportFile",
    "ImportRow",
    "Revision",
]
