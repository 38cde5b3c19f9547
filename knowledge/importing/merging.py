"""Merges what a file gives into an article, field by field, keeping what an admin has edited or hidden."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from knowledge.importing.names import origin_of
from knowledge.models import Article, edits
from knowledge.models.articles import UNKNOWN

# Among a new article's fields: the audience or status of a hidden article that it may be another form of.
INHERITED = "inherited"


@dataclass(frozen=True)
class Choice:
    overwrites: bool = False
    publishes: bool = False
    # A product folder is the admin's own writing, so it may show an article that it had hidden itself.
    is_folder: bool = False


@dataclass
class Merge:
    fields: dict[str, Any]
    digests: edits.Digests
    # The fields in which the file differs: those that it changes, and those that need a choice.
    taken: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)


def merge_new(blank: Mapping[str, Any], key: str, given: Mapping[str, Any], choice: Choice) -> Merge:
    fields = {name: given.get(name, value) for name, value in blank.items()} | {"key": key}
    inherited = given.get(INHERITED, {})
    hidden = [name for name in inherited if fields[name] == edits.OPEN[name]]
    if not choice.publishes:
        fields |= {name: inherited[name] for name in hidden}
    fields["problem_type"] = fields["problem_type"] or key
    digests, dumped = edits.digests(fields), edits.read_dumped(given)
    for name in edits.EDITABLE:
        if name in edits.HIDING:
            if fields[name] != edits.OPEN[name] and (fields[name] != given.get(name) or name in dumped):
                del digests[name]  # because it was not the file that hid it
        elif dumped.get(name) == digests[name]:
            digests[name] = UNKNOWN
    return Merge(fields, digests, hidden=hidden)


def merge(article: Article, given: Mapping[str, Any], choice: Choice) -> Merge:
    """A field that the file leaves out stays as it is, and so does the key."""
    before, imported = article.as_fields(), article.imported_digests
    given = _with_problem_type(given, article)
    now, wanted, dumped = edits.digests(before), edits.digests(given), edits.read_dumped(given)
    merged = Merge(before | _source(given, article), dict(imported))
    for name in wanted:
        if name == "key":
            continue
        if wanted[name] == now[name] and (name != "body" or given[name] == before[name]):
            if dumped.get(name) != now[name]:  # an edit that went through a dump is still an edit
                merged.digests[name] = now[name]
            continue
        # The file starts from the stored value if it gave that value, or was dumped with it.
        is_from_file = now[name] in (imported.get(name), dumped.get(name))
        if given[name] == edits.OPEN.get(name):
            if not (is_from_file and choice.is_folder and _is_own_file(given, article)):
                merged.hidden.append(name)
                if not choice.publishes:
                    continue
        elif name in imported and not is_from_file and before[name] != edits.OPEN.get(name):
            merged.edited.append(name)
            if not choice.overwrites:
                continue
        merged.taken.append(name)
        merged.fields[name], merged.digests[name] = given[name], wanted[name]
    return merged


def _with_problem_type(given: Mapping[str, Any], article: Article) -> Mapping[str, Any]:
    """An empty problem type means the key. If the key was changed, runbooks and checks name the old one."""
    if given.get("problem_type") != "":
        return given
    was_the_key = edits.digest(article.problem_type) == article.imported_digests.get("key")
    return {**given, "problem_type": article.problem_type if was_the_key else article.key}


def _is_own_file(given: Mapping[str, Any], article: Article) -> bool:
    return origin_of(article.source) in ("", origin_of(given.get("source", "")))


def _source(given: Mapping[str, Any], article: Article) -> dict[str, str]:
    source = given.get("source", "")
    if not source or (article.source_id and not given.get("source_id")):
        return {}  # a file with no ids corrects an article, and does not take it from its source
    if origin_of(source) == origin_of(article.source):
        source = article.source
    return {"source": source, "source_id": given.get("source_id", "")}
