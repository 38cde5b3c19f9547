# ruff: noqa: F401
from knowledge.models.articles import Article, ArticleQuerySet, Audience, Embedding, Revision
from knowledge.models.images import Image
from knowledge.models.imports import Import, ImportFile, ImportRow
