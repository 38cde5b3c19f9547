"""Makes each request of the table as each visitor, and undoes it before the next."""

import gc
import json
import logging
import re
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.cookies import SimpleCookie
from unittest.mock import patch
from urllib.parse import urlencode

from django.conf import settings
from django.core.cache import cache
from django.db import connection, transaction
from django.template import Template
from django.test import Client
from django.test.utils import _TestState

from support.actions import issue_token
from tests.guards.table import VISITORS, Row

WRITE = re.compile(r'(?:INSERT(?: OR IGNORE)? INTO|UPDATE|DELETE FROM) "(?!django_session)(\w+)"')


@dataclass
class Visit:
    row: Row
    visitor: str
    path: str
    outcome: str
    headers: dict
    content: bytes
    wrote: set  # the tables

    def __repr__(self):
        return f"<{self.row} as {self.visitor}: {self.outcome}>"

    @property
    def text(self):
        return self.content.decode(errors="replace")

    @property
    def was_refused(self):
        return not self.outcome.startswith(("2", "3"))

    def is_a(self, content_type):
        return self.headers.get("Content-Type", "").startswith(content_type)


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    cache.clear()


@contextmanager
def lean():
    """Spares thousands of requests the work that no guard reads."""
    with patch.object(Template, "_render", _TestState.saved_data.template_render):  # copies each context
        logging.disable(logging.WARNING)  # one for each refusal
        gc.freeze()  # or each collection would go over the whole suite's objects
        try:
            yield
        finally:
            gc.unfreeze()
            logging.disable(logging.NOTSET)


class Browser:
    """One client for everyone, since making one is slow."""

    def __init__(self, world):
        self.world, self.client = world, Client(raise_request_exception=False)
        self.sessions, self.tokens = {}, {}
        for visitor in VISITORS[1:]:
            user = getattr(world, visitor)
            self.client.cookies = SimpleCookie()
            self.client.force_login(user)
            session = self.client.session
            session[f"code_given_at:{user.pk}"] = time.time()
            session.save()
            self.sessions[visitor] = {settings.SESSION_COOKIE_NAME: session.session_key}
            self.tokens[visitor] = {"Authorization": f"Bearer {issue_token(user=user)}"}

    def visit(self, row, visitor, *, from_another_site=False, widget_token=None):
        """Another site can make a browser send its cookies, but no token of either kind.

        A `widget_token` is sent beside the visitor's own cookie or API token.
        """
        url, data, wrote = row.url(self.world), row.data(self.world), set()
        is_api = url.startswith("/api/")
        has_token = is_api and not from_another_site
        self.client.cookies = SimpleCookie({} if has_token else self.sessions.get(visitor))
        self.client.handler.enforce_csrf_checks = from_another_site
        headers = self.tokens.get(visitor, {}) if has_token else {}
        if from_another_site:
            headers = {"Sec-Fetch-Site": "cross-site"}
        settings.DEMO = row.in_demo

        def note_writes(execute, sql, *rest):
            wrote.update(WRITE.findall(sql))
            return execute(sql, *rest)

        with undone(), connection.execute_wrapper(note_writes):
            response = self.client.generic(
                row.method,
                url,
                json.dumps(data) if is_api else urlencode(data),
                "application/json" if is_api else "application/x-www-form-urlencoded",
                headers=headers | ({"Widget-Visit": widget_token} if widget_token else {}),
            )
            content = response.getvalue()
        to_sign_in = response.get("Location", "").startswith(("/accounts/login/", "/admin/login/"))
        outcome = "login" if to_sign_in else str(response.status_code)
        headers = dict(response.headers) | ({"Set-Cookie": str(response.cookies)} if response.cookies else {})
        return Visit(row, visitor, url.partition("?")[0], outcome, headers, content, wrote)
