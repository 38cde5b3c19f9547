"""Compares a draft with its articles as they are now, and with the text that staff send."""

from django.utils import timezone
from django.utils.functional import cached_property

from agents.diagnosis.memory import Memory, Reply
from agents.grounding import look_ups
from agents.grounding.freshness import ArticleChanges, Snapshot
from agents.grounding.quotes import find_quote
from agents.grounding.usage import FEWEST_TERMS, Cited, terms_taken
from agents.grounding.wording import is_negated, numbers, plain, sentences, terms
from agents.models import Suggestion
from knowledge.models import Article

MOSTLY = 0.6  # A text that has this share of a draft's terms was made from it.


class Review:
    def __init__(self, suggestion: Suggestion, *, product_id: int) -> None:
        self.suggestion, self.product_id = suggestion, product_id

    @cached_property
    def _articles(self) -> ArticleChanges:
        draft, kept = self.suggestion, Memory.model_validate(self.suggestion.session.memory).draft_sources
        sources = self._sources_from_history() if kept is None else kept
        reply = Reply(text=draft.body, citations=draft.citations)
        return ArticleChanges(sources, product_id=self.product_id, reply=reply.with_quotes)

    @property
    def why_outdated(self) -> str:
        if self._articles.is_withdrawn:
            return "An article that this draft cites is no longer public."
        return "An article that this draft cites has changed since." if self._articles.edits else ""

    def outdated_words_in(self, text: str, *, is_edit: bool) -> str:
        """Returns words of the text that the articles have dropped. An edit is a text made from the draft."""
        body, edits = self.suggestion.body, self._articles.edits
        if not self.why_outdated:
            return ""
        if plain(body) in plain(text):
            return body
        old, new = "\n".join(edit.old for edit in edits), "\n".join(edit.new for edit in edits)
        lost = ((numbers(old) - numbers(new)) & numbers(body)) or ((terms(old) - terms(new)) & terms(body))
        if lost and (is_edit or self._is_mostly_in(text)):
            suspect = [each for each in sentences(text) if lost & terms(each)]
        else:
            changed = lost or terms(f"{old}\n{new}")
            shared = {each: len(changed & terms(each)) for each in sentences(body)}
            closest = [each for each in shared if shared[each] == max(1, *shared.values())]
            suspect = [each for each in closest if plain(each) in plain(text)]
        articles = plain("\n".join(each.text for each in self._articles.current.values()))
        return next((each for each in suspect if plain(each) not in articles), "")

    def citations_for(self, text: str) -> list[Cited]:
        """Returns the citations that are still in a public article, and that the sent text still uses."""
        current = self._articles.current | {each.key: each for each in self._articles.current.values()}
        kept = []
        for citation in self.suggestion.citations:
            article = current.get(citation["key"])
            quote = article and _quote_in(article, citation["quote"])
            if article and quote and self._still_uses(text, article, quote):
                kept.append({"key": article.key, "title": article.title, "quote": quote})
            elif look_ups.is_look_up(citation) and self._still_tells(text):
                kept.append(citation)
        return kept

    def _still_tells(self, text: str) -> bool:
        """A look-up is a source while it is fresh, and the text has all of the draft's figures."""
        is_fresh = timezone.now() - self.suggestion.created_at < look_ups.FRESH_FOR
        return is_fresh and self._is_mostly_in(text) and numbers(self.suggestion.body) <= numbers(text)

    def _still_uses(self, text: str, article: Snapshot, quote: str) -> bool:
        body = self.suggestion.body
        if plain(body) in plain(text):
            return True
        if (numbers(quote) & numbers(body)) - numbers(text) or _denies(text, quote) != _denies(body, quote):
            return False
        taken = terms_taken(terms(body), quote) or terms_taken(terms(body), article.text)
        if len(taken) < FEWEST_TERMS:  # The draft is in another language than its article.
            return self._is_mostly_in(text)
        return len(taken & terms(text)) >= max(FEWEST_TERMS, len(taken) / 2)

    def _is_mostly_in(self, text: str) -> bool:
        drafted = terms(self.suggestion.body)
        return len(drafted & terms(text)) >= MOSTLY * len(drafted)

    def _sources_from_history(self) -> list[Snapshot]:
        """Rebuilds the articles of a draft that was stored with no snapshot of them."""
        draft, sources = self.suggestion, []
        asked_at = draft.session.model_calls.values_list("created_at", flat=True).last() or draft.created_at
        versions = Article.history.filter(product=self.product_id, history_date__lte=asked_at)
        for citation in draft.diagnosis.citations or draft.citations:
            key, title, quote = citation["key"], citation["title"], citation["quote"]
            then = versions.filter(key=key).first()
            only_quoted = Snapshot(
                key=key, title=title, text="" if quote == title else quote, is_excerpt=True
            )
            sources.append(Snapshot.of(then.instance) if then else only_quoted)
        return sources


def _quote_in(article: Snapshot, quote: str) -> str | None:
    found = find_quote(quote, article.text) or find_quote(quote, article.title)
    return found if found and plain(found) == plain(quote) else None


def _denies(text: str, quote: str) -> bool:
    quoted = terms(quote)
    return any(is_negated(each) for each in sentences(text) if len(terms(each) & quoted) >= FEWEST_TERMS)
