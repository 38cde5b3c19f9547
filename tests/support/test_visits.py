"""Who gets a visit to the widget, and when it ends. tests/guards/test_widget_visits.py tries each route."""

import time
from datetime import timedelta

import jwt
import pytest
from django.conf import settings
from django.test import Client
from django.utils import timezone

from support import visits
from support.models import User
from tests import widget
from tests.factories import ProductFactory, TicketFactory, UserFactory
from tests.widget import ORIGIN, Frame, call, identity
from tickets.models import Channel, Ticket
from tickets.records.erasing import erase_customer

pytestmark = pytest.mark.django_db

CASEY = "casey@example.com"


@pytest.fixture
def product(product):
    return widget.switch_on(product)


@pytest.fixture
def ticket(product):
    return TicketFactory(product=product, actor=UserFactory(email=CASEY), subject="My invoice is wrong")


def proved_by_code(user, product):
    return Frame(visits.start(user=user, product=product, proof=visits.Proof.CODE).token)


def test_a_signed_customer_opens_a_confirmed_ticket_with_no_cookie(product):
    frame = widget.customer(product, "Casey@Example.com", name="Casey")

    page = frame.post("/tickets/new/", {"product": product.pk, "subject": "Hi", "body": "Help"}, follow=True)

    ticket = Ticket.objects.get()
    assert (ticket.requester.email, ticket.requester.name) == (CASEY, "Casey")
    assert (ticket.channel, ticket.identity_confirmed) == (Channel.WIDGET, True)
    assert page.status_code == 200
    assert not frame.cookies


@pytest.mark.parametrize("how", ["writes", "follows the link"])
def test_a_signed_customer_confirms_a_mailed_ticket_with_no_code(product, how):
    ticket = TicketFactory(product=product, channel=Channel.MAIL)
    frame, page = widget.customer(product, ticket.requester.email), f"/tickets/{ticket.pk}/"
    frame.get(page)
    assert not Ticket.objects.get().identity_confirmed

    frame.post(page, {"action": "reply", "body": "Hi"}) if how == "writes" else frame.get(f"{page}confirm/")

    assert Ticket.objects.get().identity_confirmed


def test_each_bad_identity_is_refused_with_its_cause(product, ticket, staff, admin):
    now, users = int(time.time()), User.objects.count() + 2
    sharing = widget.switch_on(ProductFactory())
    gone, stranger = UserFactory(is_active=False), widget.stranger(product).user
    unsigned = jwt.encode({"email": CASEY, "aud": "sync", "exp": now + 60}, None, "none")
    causes = {
        identity(product, CASEY, secret="x" * 40): "bad_signature",
        identity(product, CASEY, secret="x" * 40, exp=1, aud="other"): "bad_signature",
        unsigned: "bad_algorithm",
        identity(product, CASEY, secret=widget.SECRET * 2, algorithm="HS512"): "bad_algorithm",
        identity(product, CASEY, exp=now - 1): "expired",
        identity(product, CASEY, exp=now - 3600): "expired",
        identity(product, CASEY, exp=now + 25 * 3600): "expiry_too_far",
        identity(product, CASEY, exp=now * 1000): "expiry_too_far",
        identity(product, CASEY, exp=float("inf")): "malformed",
        identity(product, CASEY, exp=[now]): "malformed",
        identity(product, CASEY, nbf=now + 120): "not_yet_valid",
        identity(product, CASEY, exp=None): "missing_claim",
        identity(product, CASEY, aud=None): "missing_claim",
        identity(product, None): "missing_claim",
        identity(sharing, CASEY): "wrong_audience",
        identity(product, CASEY, aud=["sync", sharing.slug]): "wrong_audience",
        identity(product, "casey"): "bad_address",
        identity(product, [CASEY]): "bad_address",
        identity(product, f"{'a' * 250}@example.com"): "bad_address",
        identity(product, "\N{KELVIN SIGN}im@example.com"): "bad_address",
        identity(product, "casey\0@example.com"): "bad_address",
        identity(product, staff.email.upper()): "address_refused",
        identity(product, admin.email): "address_refused",
        identity(product, gone.email): "address_refused",
        identity(product, stranger.email): "address_refused",
        "not a token": "malformed",
        "\ud800.\0.é": "malformed",
    }

    answers = {token: call(product, identity=token) for token in causes}

    assert {token: answer.json()["error"] for token, answer in answers.items()} == causes
    assert {(each.status_code, *each.json()) for each in answers.values()} == {(401, "error", "detail")}
    assert {each["Access-Control-Allow-Origin"] for each in answers.values()} == {ORIGIN}
    assert "milliseconds" in answers[identity(product, CASEY, exp=now * 1000)].text
    assert len({each.text for each in answers.values() if "address_refused" in each.text}) == 1
    assert User.objects.count() == users


def test_claims_that_other_libraries_add_do_no_harm(product):
    token = identity(product, CASEY, sub=7, jti=8, iat=int(time.time()) + 5, name=f" A\0\n{'n' * 200}")

    assert call(product, identity=token).json()["email"] == CASEY
    assert User.objects.get().name == f"A {'n' * 147}…"


@pytest.mark.parametrize(("from_mail", "name"), [(True, "Signed"), (False, "Stored")])
def test_a_signed_name_replaces_only_one_from_a_mail(product, from_mail, name):
    UserFactory(email=CASEY, name="Stored", name_is_from_mail=from_mail)

    assert widget.customer(product, CASEY, name="Signed").user.trusted_name == name


@pytest.mark.parametrize("secret", ["", "WIDGET_SECRET_UNSET"])
def test_with_no_secret_everyone_is_a_stranger(product, ticket, secret):
    widget.switch_on(product, secret=secret)

    answer = call(product, identity=identity(product, CASEY)).json()

    assert (answer["is_stranger"], answer["email"]) == (True, None)
    assert "no secret" in answer["warning"]
    assert Frame(answer["visit"]).get(f"/tickets/{ticket.pk}/").status_code == 404


@pytest.mark.parametrize(
    ("value", "warning"), [("", "is not set"), ("short", "under 32 characters"), (widget.SECRET, None)]
)
def test_admin_warns_of_a_poor_secret(product, admin, signed_in, monkeypatch, value, warning):
    monkeypatch.setenv(widget.SECRET_NAME, value)

    page = signed_in(admin).get("/admin/").text

    assert warning in page if warning else "needs a new secret" not in page


@pytest.mark.filterwarnings("ignore::jwt.warnings.InsecureKeyLengthWarning")
def test_a_short_secret_still_works(product, monkeypatch):
    monkeypatch.setenv(widget.SECRET_NAME, "short")

    assert call(product, identity=identity(product, CASEY, secret="short")).json()["email"] == CASEY


@pytest.mark.parametrize("route", ["visit", "unread", "sign-out"])
def test_an_unlisted_origin_gets_nothing(product, ticket, route):
    token = identity(product, CASEY)
    widget.switch_on(ProductFactory(), origins=["https://other.example.com"])

    for origin in ["https://other.example.com", f"{ORIGIN}.evil.example", f"{ORIGIN}:8443", "null", None]:
        answer = call(product, route, origin=origin, identity=token)
        assert (answer.status_code, answer.json()["error"]) == (403, "origin_not_listed")
        assert "Access-Control-Allow-Origin" not in answer
    assert call(product, route, origin=settings.SITE_URL, identity=token).status_code < 300


def test_only_the_json_routes_answer_a_preflight(product, ticket, client):
    asking = {"Origin": ORIGIN, "Access-Control-Request-Method": "POST"}

    allowed = client.options("/widget/sync/visit/", headers=asking)
    page = widget.customer(product, CASEY).get(f"/tickets/{ticket.pk}/", headers=asking)

    assert (allowed.status_code, allowed["Access-Control-Allow-Origin"]) == (204, ORIGIN)
    assert "Access-Control-Allow-Credentials" not in allowed
    assert "Access-Control-Allow-Origin" not in page


@pytest.mark.parametrize("body", ["[]", "{", '{"identity": 1}', "[" * 9000, " " * 20_000, b"\xff"], ids=len)
def test_a_bad_body_is_refused(product, client, body):
    answer = client.post("/widget/sync/visit/", body, "text/plain", headers={"Origin": ORIGIN})

    assert (answer.status_code, answer.json()["error"]) == (400, "bad_request")
    assert not User.objects.exists()


def test_a_product_with_no_origins_has_no_widget(product):
    widget.switch_on(product, origins=[])

    assert call(product, origin=settings.SITE_URL).json()["error"] == "no_widget"


def change(row, **fields):
    row.refresh_from_db()
    vars(row).update(fields)
    row.save()


def replace_with_a_namesake(user, admin):
    erased_id = user.pk
    erase_customer(customer=user, actor=admin)
    UserFactory(pk=erased_id, email=CASEY)


ENDINGS = {
    "signed out everywhere": lambda user, product, admin: user.end_sign_ins_and_tokens(),
    "deactivated": lambda user, product, admin: change(user, is_active=False),
    "readdressed": lambda user, product, admin: change(user, email="new@example.com"),
    "made staff": lambda user, product, admin: User.objects.update(role="staff"),
    "staff for a while": lambda user, *_: [change(user, role=role) for role in ("staff", "customer")],
    "erased": lambda user, product, admin: replace_with_a_namesake(user, admin),
    "switched off": lambda user, product, admin: change(product, widget_origins=[]),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_visit_ends(product, admin, ending):
    frames = [widget.customer(product, CASEY)]
    user = User.objects.get(email=CASEY)
    frames.append(proved_by_code(user, product))
    assert {frame.get("/").status_code for frame in frames} == {200}

    ENDINGS[ending](user, product, admin)

    assert {frame.get("/").status_code for frame in frames} == {401}


def test_a_new_secret_ends_only_signed_visits(product, customer, monkeypatch):
    frames = [widget.customer(product), proved_by_code(customer, product), widget.stranger(product)]

    monkeypatch.setenv(widget.SECRET_NAME, "y" * 40)

    assert [frame.get("/").status_code for frame in frames] == [401, 200, 200]


def test_a_visit_cannot_be_renewed_without_an_identity(product, monkeypatch):
    first, now = call(product, identity=identity(product, CASEY)).json(), timezone.now()

    monkeypatch.setattr(timezone, "now", lambda: now + timedelta(hours=11))
    again = call(product, visit=first["visit"], language="pt_BR").json()
    assert (again["expires_at"], again["email"], again["keep"]) == (first["expires_at"], CASEY, False)
    assert visits.tokens.read(again["visit"]).language == "pt-br"

    monkeypatch.setattr(timezone, "now", lambda: now + timedelta(hours=13))
    assert Frame(again["visit"]).get("/").json()["error"] == "visit_ended"
    assert call(product, visit=again["visit"]).json()["is_stranger"]


def test_signing_out_ends_a_kept_visit_and_no_other(product, customer, signed_in):
    here, there = proved_by_code(customer, product), proved_by_code(customer, product)
    stranger, portal = widget.stranger(product), signed_in(customer)
    copy = Frame(call(product, visit=here.token, language="de").json()["visit"])

    for frame in (here, here, stranger):
        assert call(product, "sign-out", visit=frame.token).status_code == 204

    statuses = [each.get("/").status_code for each in (here, copy, stranger, there, portal)]
    assert statuses == [401, 401, 401, 200, 200]


@pytest.mark.parametrize("field", ["visit", "identity"])
def test_signing_out_ends_the_signed_visits_to_that_product(product, customer, signed_in, field):
    here, on_an_earlier_page = (widget.customer(product, customer.email) for _ in range(2))
    others = [widget.customer(ProductFactory(), customer.email), proved_by_code(customer, product)]
    others.append(signed_in(customer))

    given = {"visit": here.token, "identity": identity(product, customer.email)}
    assert call(product, "sign-out", **{field: given[field]}).status_code == 204
    customer.save()  # It was read before the sign-out.

    again = widget.customer(product, customer.email)
    statuses = [each.get("/").status_code for each in (here, on_an_earlier_page, again, *others)]
    assert statuses == [401, 401, 200, 200, 200, 200]


def test_a_visit_is_for_one_product(product, ticket):
    frame, other = widget.customer(product, CASEY), widget.switch_on(ProductFactory())

    assert call(other, visit=frame.token).json()["is_stranger"]


def test_a_new_identity_replaces_another_customers_visit(product, ticket):
    next_user = widget.customer(product, "pat@example.com", visit=widget.customer(product, CASEY).token)

    assert next_user.get(f"/tickets/{ticket.pk}/").status_code == 404
    assert ticket.subject not in next_user.get("/").text


def test_a_bad_token_never_falls_back_on_the_cookie(product, ticket, signed_in):
    portal, good = signed_in(ticket.requester), widget.customer(product, CASEY).token

    for token in ["", "junk", "é", f"x{good}", identity(product, CASEY)]:
        assert portal.get("/", headers={"Widget-Visit": token}).status_code == 401
    assert "Widget-Visit" in portal.get("/")["Vary"]


def test_a_visit_is_no_api_token_and_no_session(product, ticket):
    token, browser = widget.customer(product, CASEY).token, Client()
    browser.cookies[settings.SESSION_COOKIE_NAME] = token

    assert browser.get("/").status_code == 302
    assert browser.get("/api/tickets", headers={"Authorization": f"Bearer {token}"}).status_code == 401


def test_a_message_outlasts_a_redirect_and_is_shown_once(product, ticket):
    frame = widget.customer(product, CASEY)

    frame.post("/issues/1/")

    assert "no longer follow" not in widget.customer(ProductFactory(), CASEY).get("/").text
    assert ["no longer follow" in frame.get("/").text for _ in range(2)] == [True, False]


def test_unsent_text_stays_where_it_was_typed(product, ticket, signed_in):
    other = ProductFactory()
    doors = {
        "portal": signed_in(ticket.requester),
        "sync": widget.customer(product, CASEY),
        "other": widget.customer(other, CASEY),
    }

    for name, door in doors.items():
        assert door.post("/tickets/new/", {"body": f"typed-in-{name}"}).status_code == 400

    for name, door in doors.items():
        page = door.get("/tickets/new/").text
        assert [each for each in doors if f"typed-in-{each}" in page] == [name]


def test_one_network_address_makes_only_so_many_strangers(product, monkeypatch):
    monkeypatch.setattr("support.api.throttles.NewStrangers.most", 1)
    first = widget.stranger(product)

    refused = call(product)

    assert (refused.status_code, refused.json()["error"]) == (429, "too_many_visitors")
    assert call(product, visit=first.token).json()["visitor"] == first.user.pk
    assert call(product, identity=identity(product, CASEY)).status_code == 200
