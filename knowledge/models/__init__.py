# ruff: noqa: F401
from knowledge.models.articles import Article, ArticleQuerySet, Audience, Embedding, Image, Revision
from knowledge.models.imports import Import, ImportFile, ImportRow
from knowledge.models.votes import Vote
