"""Tells which articles are one article in several languages, and which of them a customer should get."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

from knowledge.models import keys
from support.languages import ENGLISH


class Edition(Protocol):
    """An article in one language. Both `Article` and `ranking.Document` have these fields."""

    @property
    def key(self) -> str: ...
    @property
    def locale(self) -> str: ...
    @property
    def problem_type(self) -> str: ...
    @property
    def source(self) -> str: ...
    @property
    def source_id(self) -> str: ...


E = TypeVar("E", bound=Edition)


def group_editions(articles: Sequence[E]) -> list[list[E]]:
    """Returns each article once, grouped with its translations. The English edition leads, or the first."""
    groups = {article.key: [article] for article in articles}
    if len({_locale(article) for article in articles}) > 1:
        for related in _related(articles):
            joined = [each for key in {groups[one.key][0].key for one in related} for each in groups[key]]
            # With two articles in one language, nothing says which of them was translated.
            if len({_locale(each) for each in joined}) == len(joined):
                groups |= dict.fromkeys((each.key for each in joined), joined)
    ordered: dict[str, list[E]] = defaultdict(list)
    for article in articles:
        ordered[groups[article.key][0].key].append(article)
    return [sorted(group, key=lambda each: _base(_locale(each)) != ENGLISH) for group in ordered.values()]


def edition_for(editions: Sequence[E], language: str) -> E:
    """Returns the edition in that language, or in another region's form of it, or else the leading one."""
    return max(
        editions, key=lambda each: (_locale(each) == language, _base(_locale(each)) == _base(language))
    )


def main_language(articles: Iterable[Sequence[Edition]]) -> str:
    """Takes what `group_editions` returns. An article counts as English if it has an English edition."""
    return Counter(_locale(editions[0]) for editions in articles).most_common(1)[0][0]


def _related(articles: Iterable[E]) -> Iterator[list[E]]:
    """Yields the articles that share an id in their source, a key but for its locale, or a problem type."""
    signs: tuple[dict[Hashable, list[E]], ...] = (defaultdict(list), defaultdict(list), defaultdict(list))
    by_id, by_key, by_problem_type = signs
    for article in articles:
        if article.source_id:
            by_id[article.source, article.source_id].append(article)
        by_key[article.key.removesuffix(keys.suffixed("", article.locale))].append(article)
        by_problem_type[article.problem_type or article.key].append(article)
    return (related for sign in signs for related in sign.values() if len(related) > 1)


def _locale(article: Edition) -> str:
    """An article with no locale counts as English."""
    return article.locale or ENGLISH


def _base(locale: str) -> str:
    return locale.partition("-")[0]
