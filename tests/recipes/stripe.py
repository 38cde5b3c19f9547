"""The part of Stripe's API that a refund needs, on loopback. It follows Stripe's public API reference."""

import base64
import itertools
import operator
import threading
import time

from tests.tool_service import Response

KEY = "rk_test_made_up"
MINUTE, DAY = 60, 24 * 60 * 60

_PAGING = {"limit", "starting_after"}
_RANGES = {
    "created[gt]": operator.gt,
    "created[gte]": operator.ge,
    "created[lt]": operator.lt,
    "created[lte]": operator.le,
}
_REASONS = ["duplicate", "fraudulent", "requested_by_customer"]


class StripeError(Exception):
    def __init__(self, message, *, status=400, type="invalid_request_error", **details):
        self.response = Response(status, {"error": {"type": type, "message": message, **details}})


class Stripe:
    """Amounts are whole numbers of the currency's smallest unit: cents for usd, and yen for jpy."""

    def __init__(self, service):
        self.service = service
        self.key_header = None  # A gateway in front of the API may take the key in a header of its own.
        self.customers, self.charges, self.refunds = [], [], []
        self._numbers = itertools.count(1)
        self._saved = {}  # An idempotency key's parameters and response.
        self._lock = threading.Lock()
        service.routes["/v1/customers"] = self._route("GET", self._list_customers, "email", *_PAGING)
        service.routes["/v1/charges"] = self._route("GET", self._list_charges, "customer", *_PAGING, *_RANGES)
        service.routes["/v1/refunds"] = self._route("POST", self._create_refund, "charge", "amount", "reason")

    def add_customer(self, email, **fields):
        self.customers.append(self._new("customer", "cus") | {"email": email, "name": None} | fields)
        return self.customers[-1]

    def add_charge(self, customer, amount=1250, *, ago=DAY, status="succeeded", captured=True, **fields):
        """A charge that is only authorised is `paid`, but not `captured`."""
        charge = self._new("charge", "ch", ago=ago)
        is_paid = status == "succeeded"
        charge |= {
            "customer": customer["id"],
            "amount": amount,
            "amount_captured": amount if is_paid and captured else 0,
            "amount_refunded": 0,
            "currency": "usd",
            "description": "Subscription update",
            "status": status,
            "paid": is_paid,
            "captured": is_paid and captured,
            "refunded": False,
            "disputed": False,
            "failure_code": "card_declined" if status == "failed" else None,
            "receipt_url": f"https://pay.example.com/receipts/{charge['id']}" if is_paid else None,
        }
        self.charges.append(charge | fields)
        return self.charges[-1]

    def refund(self, charge, amount=None, reason=None):
        """A test calls this for a refund that staff make in Stripe's dashboard."""
        name, left = charge["id"], charge["amount"] - charge["amount_refunded"]
        if charge["refunded"]:
            raise StripeError(f"Charge {name} has already been refunded.", code="charge_already_refunded")
        if charge["disputed"]:
            message = f"Charge {name} has been charged back; cannot issue a refund."
            raise StripeError(message, code="charge_disputed")
        if not charge["paid"]:
            raise StripeError(f"Charge {name} did not succeed, so it cannot be refunded.")
        if (amount := amount or left) > left:
            message = f"Refund amount ({amount}) is greater than unrefunded amount on charge ({left})"
            raise StripeError(message, param="amount")
        charge["amount_refunded"] += amount
        charge["refunded"] = amount == left
        details = {"charge": name, "amount": amount, "currency": charge["currency"], "reason": reason}
        self.refunds.append(self._new("refund", "re") | details | {"status": "succeeded"})
        return self.refunds[-1]

    @property
    def refund_requests(self):
        return [request for request in self.service.requests if request.path == "/v1/refunds"]

    def _new(self, kind, prefix, *, ago=0):
        name = f"{prefix}_{next(self._numbers)}Test"
        return {"id": name, "object": kind, "created": int(time.time()) - ago, "livemode": False}

    def _route(self, method, handle, *known):
        def route(request):
            try:
                self._authenticate(request.headers)
                parameters = _parameters(request, method, known)
                with self._lock:
                    key = method == "POST" and request.headers["Idempotency-Key"]
                    return self._once(key, handle, parameters) if key else handle(parameters)
            except StripeError as error:
                return error.response

        return route

    def _authenticate(self, headers):
        scheme, _, key = headers.get("Authorization", "").partition(" ")
        if self.key_header:
            key = headers[self.key_header]
        elif scheme == "Basic":  # The key is the user name, and there is no password.
            key = base64.b64decode(key).decode().partition(":")[0]
        elif scheme != "Bearer":
            key = None
        if key != KEY:
            message = "Invalid API Key provided." if key else "You did not provide an API key."
            raise StripeError(message, status=401)

    def _once(self, key, handle, parameters):
        """The first response is saved and repeated, even if it is an error."""
        if key not in self._saved:
            try:
                response = Response(body=handle(parameters))
            except StripeError as error:
                response = error.response
            self._saved[key] = parameters, response
            return response
        first, response = self._saved[key]
        if parameters != first:
            message = "Keys for idempotent requests can only be used with the same parameters."
            raise StripeError(message, type="idempotency_error")
        return Response(response.status, response.body, {"Idempotent-Replayed": "true"})

    def _list_customers(self, parameters):
        return _page("/v1/customers", _having(self.customers, "email", parameters), parameters)

    def _list_charges(self, parameters):
        if "customer" in parameters:
            _find(self.customers, "customer", parameters)
        charges = _having(self.charges, "customer", parameters)
        for name in _RANGES.keys() & parameters.keys():
            charges = [each for each in charges if _RANGES[name](each["created"], parameters[name])]
        return _page("/v1/charges", charges, parameters)

    def _create_refund(self, parameters):
        if "charge" not in parameters:
            raise StripeError("One of the following params should be provided: payment_intent or charge.")
        charge = _find(self.charges, "charge", parameters)
        return self.refund(charge, parameters.get("amount"), parameters.get("reason"))


def _parameters(request, method, known):
    if request.method != method:
        raise StripeError(f"Unrecognized request URL ({request.method}: {request.path}).", status=404)
    if request.text and not request.form:
        raise StripeError("Invalid request: the body must be application/x-www-form-urlencoded.")
    parameters = request.query | request.form
    for name, value in parameters.items():
        if name not in known:
            raise StripeError(f"Received unknown parameter: {name}", code="parameter_unknown", param=name)
        if name == "reason" and value not in _REASONS:
            raise StripeError(f"Invalid reason: must be one of {', '.join(_REASONS)}", param=name)
        if name in ("amount", "limit", *_RANGES):
            if not (value.isdecimal() and int(value)):
                raise StripeError("Invalid positive integer", code="parameter_invalid_integer", param=name)
            parameters[name] = int(value)
    return parameters


def _find(rows, kind, parameters):
    for row in rows:
        if row["id"] == parameters[kind]:
            return row
    raise StripeError(f"No such {kind}: '{parameters[kind]}'", code="resource_missing", param=kind)


def _having(rows, field, parameters):
    """A filter is case-sensitive. Without it, everyone's records are listed."""
    return [row for row in rows if field not in parameters or row[field] == parameters[field]]


def _page(url, rows, parameters):
    rows = sorted(rows, key=operator.itemgetter("created"))[::-1]
    if "starting_after" in parameters:
        rows = rows[rows.index(_find(rows, "starting_after", parameters)) + 1 :]
    limit = min(parameters.get("limit", 10), 100)
    return {"object": "list", "url": url, "has_more": len(rows) > limit, "data": rows[:limit]}
