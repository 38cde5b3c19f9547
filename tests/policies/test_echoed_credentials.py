"""However a service echoes its credential, the result does not hold it."""

import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest

from policies.results import storable

SECRET = "sk/9f>?x+Q ~&7\"Lm???>>>2'"


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode])
@pytest.mark.parametrize("before", ["", "a", "ab", "api:", "Bearer "])
@pytest.mark.parametrize("after", ["", ":", ":x"])
@pytest.mark.parametrize("wrap", [str, lambda text: text.rstrip("="), lambda text: quote(text, safe="")])
def test_base64_at_any_alignment(encode, before, after, wrap):
    echoed = wrap(encode(f"{before}{SECRET}{after}".encode()).decode())

    assert storable({"header": f"Basic {echoed} sent"}, secrets=[SECRET]) == {
        "header": "Basic [credential] sent"
    }


@pytest.mark.parametrize(
    "echoed",
    [
        quote(SECRET),
        quote_plus(SECRET),
        quote(SECRET, safe="").replace("%2F", "%2f"),
        quote(quote(SECRET, safe=""), safe=""),
        SECRET.encode().hex(),
        SECRET.encode().hex().upper(),
        html.escape(SECRET),
        json.dumps(SECRET)[1:-1].replace("/", "\\/").replace(">", "\\u003e"),
        base64.encodebytes(b"x" * 50 + SECRET.encode()).decode().strip(),
    ],
)
def test_other_encodings(echoed):
    assert storable([f"got ({echoed})"], secrets=[SECRET]) == ["got ([credential])"]


@pytest.mark.parametrize("secret", [SECRET, "x", "pin"])
def test_other_text_stays(secret):
    result = {"avatar": base64.b64encode(b"a long run of other bytes").decode(), "id": "e4-78"}

    assert storable(result, secrets=[secret]) == result
