"""What Zendesk's and Intercom's articles mean, whether they come as their APIs give them or flattened."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from knowledge.readers import columns, hiding
from knowledge.readers.paging import Page
from support.rows import Row

ZENDESK, INTERCOM = "zendesk", "intercom"
# Fields that only that desk has.
MARKS = {
    ZENDESK: {"user_segment_id", "user_segment_ids", "permission_group_id", "source_locale", "vote_sum"},
    INTERCOM: {"workspace_id", "translated_content", "help_center_audience", "ai_chatbot_availability"},
}
ZENDESK_URL = re.compile(r"https?://([^/\s]{1,100})/(hc|api/v2/help_center)/")
MOST_PRINTED = 2**20  # characters, since Python's parser takes far more memory than JSON's
FLAT_TRANSLATION = re.compile(r"translated_content[./]([a-z]{2,3}(?:[-_][a-z]+)?)[./](\w+)", re.I)


class Record(Row):
    """An object or a line of a sheet, under the names that the file uses."""

    page: Page | None = None
    desk: str = ""  # as its wrapper shows
    original: "Record | None" = None  # the article inside which this translation came

    def around(self, inner: Row) -> "Record":
        """The inner fields, and beside them whatever this wrapper says differently."""
        record = Record(inner.place)
        record.page, record.desk = self.page, self.desk
        record.update(inner)
        for name, value in self.items():
            record.set(f"list.{name}" if name in record else name, value)
        return record


class Listed(Record):
    """An exported article under our own field names, with what only the export's other files can settle."""

    section_id: str = ""
    is_translation: bool = False
    needs_original: bool = False  # to say who may see it


def desk_of_list(wrapper: Row, name: str) -> str:
    if name in ("articles", "translations") and wrapper.keys() & {"next_page", "page_count", "has_more"}:
        return ZENDESK
    return INTERCOM if name == "data" and wrapper.get("type") == "list" else ""


def desk_of(record: Record) -> str:
    said = _by_plain_name(record)
    for desk, marks in MARKS.items():
        if marks & said.keys() and "id" in said:
            return desk
    if _is_internal(said) or (said.get("type") == "article" and "state" in said):
        return INTERCOM
    is_zendesks = ZENDESK_URL.match(str(said.get("html_url"))) or _is_zendesk_translation(said)
    return ZENDESK if is_zendesks else record.desk


def is_section(item: Row) -> bool:
    """Whether it is Zendesk's section or Intercom's collection, whose name and description are no article."""
    is_intercoms = item.get("type") in ("collection", "section") or "workspace_id" in item
    is_zendesks = "category_id" in item or ZENDESK_URL.match(str(item.get("html_url")))
    is_named = {"id", "name"} <= item.keys() and not item.keys() & {"title", "body"}
    return is_named and bool(is_intercoms or is_zendesks)


def with_translations(record: Record) -> Iterator[Record]:
    """The record, and one for each translation inside it. A translated section is no article."""
    said = _by_plain_name(record)
    if _is_zendesk_translation(said) and str(said.get("source_type")).lower() in ("section", "category"):
        return
    yield record
    names = {columns.plain_name(name): name for name in record}
    for locale, fields in _translations(record, said):
        translation = Record(fields.place if isinstance(fields, Row) else record.place)
        translation.page, translation.desk, translation.original = record.page, desk_of(record), record
        for name, value in fields.items():
            translation.set(names.get(columns.plain_name(str(name)), str(name)), value)
        translation.set(names.get("locale", "locale"), locale)
        if "title" in columns.guess([name for name, value in translation.items() if _text(value)]):
            yield translation


def listed(record: Record, row: Row) -> Row:
    """`row` is the record under the names of an article's fields. One that is no export's stays as it is."""
    desk = desk_of(record.original or record)
    if not (desk or record.page or record.original):
        return row
    article = Listed(row.place)
    article.page, article.desk, article.is_translation = record.page, desk, bool(record.original)
    said = _by_plain_name(record.original or record)
    own = _by_plain_name(record)
    known = {
        "source_id": _id(said.get("id")) if desk or record.original else "",
        "locale": _text(own.get("locale")) or _text(own.get("default_locale")),
    }
    if desk == ZENDESK:
        known |= _from_zendesk(article, said)
    elif desk == INTERCOM:
        known |= _from_intercom(article, said)
    article.update(row | {name: value for name, value in known.items() if value})
    if desk == INTERCOM and _is_internal(said):
        hiding.hide(article, "audience", "staff")
    if "/api/v2/help_center/" in str(article.get("source_url")):  # which is no page for people
        del article["source_url"]
    if article.page:
        article.page.source = known.get("source", "")
    return article


def _from_zendesk(article: Listed, said: dict[str, Any]) -> dict[str, str]:
    article.section_id, article.needs_original = _id(said.get("section_id")), _is_zendesk_translation(said)
    is_other_language = _text(said.get("source_locale")) not in ("", _text(said.get("locale")))
    article.is_translation |= article.needs_original or is_other_language
    hosts = [found[1] for name in ("url", "html_url") if (found := ZENDESK_URL.match(str(said.get(name))))]
    source_id = _id(said.get("source_id")) or _id(said.get("id"))
    return {"source": ":".join([ZENDESK, *hosts[:1]]).lower(), "source_id": source_id}


def _from_intercom(article: Listed, said: dict[str, Any]) -> dict[str, str]:
    article.section_id = _id(said.get("parent_id")) or _id(said.get("parent_ids"))
    # Internal articles are numbered apart from the others.
    account = "internal" if _is_internal(said) else _text(said.get("workspace_id"))
    return {"source": f"{INTERCOM}:{account}".removesuffix(":")}


def _translations(record: Record, said: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    flat: dict[str, dict[str, Any]] = {}
    for name, value in record.items():
        if found := FLAT_TRANSLATION.fullmatch(name):
            flat.setdefault(found[1], {})[found[2]] = value
    yield from flat.items()
    for nested in (parsed(said.get(name)) for name in ("translated_content", "translations")):
        if isinstance(nested, dict):
            yield from ((locale, each) for locale, each in nested.items() if isinstance(each, dict))
        elif isinstance(nested, list):
            yield from (
                (each["locale"], each) for each in nested if isinstance(each, dict) and "locale" in each
            )


def _is_internal(said: dict[str, Any]) -> bool:
    """Newer versions of Intercom's API give no type, but only an internal article has an owner."""
    has_owner = {"owner_id", "author_id", "locale"} <= said.keys() and bool(_text(said["owner_id"]))
    is_typed = re.fullmatch(r"internal.?article", _text(said.get("type")), re.I)
    return bool(is_typed) or (has_owner and not _text(said.get("state", said.get("status"))))


def _is_zendesk_translation(said: dict[str, Any]) -> bool:
    has_marks = "source_type" in said or "html_url" in said or "draft" in said
    return has_marks and "locale" in said and "source" not in said and bool(_id(said.get("source_id")))


def _by_plain_name(record: Row) -> dict[str, Any]:
    return {columns.plain_name(name): value for name, value in record.items()}


def parsed(value: Any) -> Any:
    """A script that writes a list or an object into a cell writes it as JSON, or as Python prints it."""
    if isinstance(value, str) and re.match(r"""\s*[\[{]\s*["'{\]\d]""", value):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return ast.literal_eval(value.strip()) if len(value) < MOST_PRINTED else value
    return value


def _text(value: Any) -> str:
    text = str(value).strip()
    return "" if text.lower() in hiding.NOTHING else text


def _id(value: Any) -> str:
    """The id in a cell, or the first one if the cell holds a list."""
    value = parsed(value)
    return _text(value[0] if isinstance(value, list) and value else value).removesuffix(".0")
