import re
from pathlib import Path

from rest_framework.test import APIClient

from support import limits
from support.api.throttles import SchemaReads

INLINE = re.compile(
    r"<style|<script(?![^>]*\b(?:src=|type=\"application/json))|\s(?:style|on[a-z]+|hx-on\S*)="
)


def test_pages_and_error_pages_carry_a_policy_that_allows_nothing_inline(signed_in, admin):
    pages = signed_in(admin)
    for address in ("/", "/desk/", "/admin/", "/admin/support/user/", "/api/docs", "/nothing"):
        page = pages.get(address)
        policy = page["Content-Security-Policy"]
        assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} < set(policy.split("; "))
        assert not re.search("unsafe-inline|unsafe-eval|http", policy)
        assert not INLINE.search(page.text), address


def test_no_template_holds_what_the_policy_refuses(settings):
    """A mail is no page, and has to carry its styles inline."""
    found = Path(settings.BASE_DIR, "templates").rglob("*.html")
    templates = [path for path in found if path.parent.name != "mail"]

    assert len(templates) > 100
    assert [path.name for path in templates if INLINE.search(path.read_text())] == []


def test_bad_tokens_are_limited_by_address_and_good_ones_go_on_working(api, customer):
    stranger = APIClient(headers={"Authorization": "Bearer pd_wrong"})
    for number in range(limits.BAD_TOKENS_A_MINUTE):  # with no proxy trusted, the header changes nothing
        assert stranger.get("/api/tickets", HTTP_X_FORWARDED_FOR=f"192.0.2.{number}").status_code == 401

    refusal = stranger.get("/api/tickets")

    assert (refusal.status_code, refusal["Retry-After"]) == (429, "60")
    assert "30 unknown or revoked tokens a minute" in refusal.json()["detail"]
    assert stranger.get("/api/tickets", REMOTE_ADDR="192.0.2.1").status_code == 401
    assert api(customer).get("/api/tickets").status_code == 200


def test_reading_the_schema_is_limited(db, client, monkeypatch):
    monkeypatch.setattr(SchemaReads, "most", 1)

    assert [client.get("/api/schema").status_code for _ in range(2)] == [200, 429]


def test_an_address_is_mailed_only_so_many_codes_an_hour(db, client, settings, mailoutbox):
    hourly = settings.ACCOUNT_RATE_LIMITS["request_login_code"].split(",")[-1]
    settings.ACCOUNT_RATE_LIMITS = {"request_login_code": hourly}  # as if the minutes passed

    for _ in range(16):
        page = type(client)().post("/accounts/login/code/", {"email": "ann@example.com"})

    assert (len(mailoutbox), "Too many" in page.text) == (15, True)


def test_too_many_passwords_get_a_page_that_names_the_limit(db, client, settings):
    settings.ACCOUNT_RATE_LIMITS = {"login": "1/m/ip"}

    *_, page = (client.post("/accounts/login/", {"login": "a@example.com", "password": "x"}) for _ in "12")

    assert (page.status_code, "tries a minute" in page.text) == (429, True)
