"""Clients that ask for pages as the widget's frame does: with a visit's token, and no cookie."""

import os
import time

import jwt
from django.test import Client

from support import visits

ORIGIN = "https://app.example.com"
SECRET_NAME = "WIDGET_SECRET_TESTS"
SECRET = os.environ[SECRET_NAME] = "a-secret-that-only-these-tests-know-0123456789"


def switch_on(product, *, origins=(ORIGIN,), secret=SECRET_NAME):
    product.widget_origins, product.widget_secret = list(origins), secret
    product.save()
    return product


def identity(product, email, /, *, secret=SECRET, algorithm="HS256", **claims):
    """The JWT that a host app would sign. A claim that is None is left out."""
    claims = {"email": email, "aud": product.slug, "exp": int(time.time()) + 300} | claims
    given = {name: value for name, value in claims.items() if value is not None}
    return jwt.encode(given, jwt.Key.from_secret(secret, algorithm))


def call(product, route="visit", *, origin=ORIGIN, **fields):
    """Posts to one of the widget's JSON routes."""
    headers = {"Origin": origin} if origin else {}
    client = Client(enforce_csrf_checks=True)
    return client.post(f"/widget/{product.slug}/{route}/", fields, "application/json", headers=headers)


class Frame(Client):
    def __init__(self, token):
        super().__init__(enforce_csrf_checks=True, headers={"Widget-Visit": token})
        self.token = token

    @property
    def user(self):
        return visits.tokens.read(self.token).user


def open_widget(product, **fields):
    if not product.widget_origins:
        switch_on(product)
    answer = call(product, origin=product.widget_origins[0], **fields)
    assert answer.status_code == 200, answer.content
    return Frame(answer.json()["visit"])


def stranger(product, **fields):
    return open_widget(product, **fields)


def customer(product, email="casey@example.com", *, name=None, **fields):
    """Pass `visit=frame.token` for a stranger who signs in midway."""
    return open_widget(product, identity=identity(product, email, name=name), **fields)
