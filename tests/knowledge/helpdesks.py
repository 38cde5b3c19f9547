"""Articles and pages in the shapes that Zendesk's and Intercom's APIs give."""

import csv
import io
import json

API = "https://acme.zendesk.com/api/v2/help_center"


def zendesk(number, locale="en-us", **fields):
    source_id = 360000000 + number
    return {
        "id": source_id,
        "url": f"{API}/{locale}/articles/{source_id}.json",
        "html_url": f"https://help.acme.test/hc/{locale}/articles/{source_id}",
        "name": f"Z{number} {locale}",
        "title": f"Z{number} {locale}",
        "body": "<p>Press <b>Go</b>.</p>",
        "locale": locale,
        "source_locale": "en-us",
        "draft": False,
        "outdated": False,
        "section_id": 70,
        "user_segment_id": None,
        "user_segment_ids": [],
        "permission_group_id": 9,
    } | fields


def translation(number, locale, **fields):
    shared = zendesk(number, locale)
    return {
        **{
            name: shared[name] for name in ("url", "html_url", "title", "body", "locale", "draft", "outdated")
        },
        **{"id": 990000000 + number, "source_id": shared["id"], "source_type": "Article", "hidden": False},
    } | fields


def intercom(number, **fields):
    return {
        "type": "article",
        "id": str(6870000 + number),
        "workspace_id": "ab12",
        "title": f"I{number}",
        "description": "In short",
        "body": '<p class="no-margin">Press Go.</p>',
        "author_id": 5,
        "state": "published",
        "url": f"https://help.acme.test/en/articles/{6870000 + number}",
        "parent_id": 40,
    } | fields


def offset_page(number, of=3, locale="en-us"):
    link = f"{API}/{locale}/articles.json?page={{}}&per_page=2".format
    return {
        "count": 2 * of,
        "page": number,
        "page_count": of,
        "next_page": link(number + 1) if number < of else None,
        "previous_page": link(number - 1) if number > 1 else None,
        "articles": [zendesk(2 * number, locale), zendesk(2 * number + 1, locale)],
    }


def cursor_page(number, of=3):
    links = {"first": f"{API}/articles?page%5Bsize%5D=2"}
    links |= {"next": f"{API}/articles?page%5Bafter%5D=a{number}"} if number < of else {}
    links |= {"prev": f"{API}/articles?page%5Bbefore%5D=b{number}"} if number > 1 else {}
    return {"meta": {"has_more": number < of}, "links": links, "articles": offset_page(number)["articles"]}


def intercom_page(number, of=3):
    return {
        "type": "list",
        "pages": {"type": "pages", "page": number, "per_page": 2, "total_pages": of},
        "total_count": 2 * of,
        "data": [intercom(2 * number), intercom(2 * number + 1)],
    }


def as_lines(objects):
    return "\n".join(map(json.dumps, objects))


def as_csv(objects):
    writer = csv.DictWriter(text := io.StringIO(), list({name: None for each in objects for name in each}))
    writer.writeheader()
    writer.writerows(objects)
    return text.getvalue()
