from dataclasses import replace

from django.http import HttpResponse, JsonResponse

from support import languages
from support.api.throttles import NewStrangers
from support.visits import actions, tokens
from support.visits.routes import Call, widget_route
from support.visits.tokens import Visit

NO_SECRET = "The identity was ignored, because the desk has no secret for this product's widget."


@widget_route
def start_visit(call: Call) -> HttpResponse:
    """A signed identity comes first, then the visit that the browser has. Anyone else is a new stranger."""
    identity, earlier = call.identity(), call.earlier_visit()
    language = languages.to_tag(call.fields.get("language", ""))
    if identity:
        visit = actions.admit_customer(
            identity=identity, product=call.product, language=language, earlier=earlier
        )
    elif earlier:
        visit = replace(earlier, language=language or earlier.language)
    else:
        NewStrangers().count(call.request)
        visit = actions.admit_stranger(product=call.product, language=language)
    was_ignored = "identity" in call.fields and not identity
    return JsonResponse(describe(visit) | ({"warning": NO_SECRET} if was_ignored else {}))


@widget_route
def sign_out(call: Call) -> HttpResponse:
    """A page on which the widget was never opened has an identity, and no visit."""
    if visit := call.earlier_visit():
        tokens.end(visit)
    elif identity := call.identity():
        tokens.end_signed(identity.email, call.product)
    return HttpResponse(status=204)


def describe(visit: Visit) -> dict[str, object]:
    """What the frame's script is told of a visit."""
    return {
        "visit": visit.token,
        "visitor": visit.user.pk,
        "is_stranger": visit.user.is_stranger,
        "keep": visit.is_kept,
        "expires_at": visit.expires_at,
        "email": None if visit.user.is_stranger else visit.user.email,
    }
