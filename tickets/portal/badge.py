"""The number on the widget's launcher. A host app asks for it on each of its pages, so it writes nothing."""

from django.db.models import QuerySet
from django.http import HttpResponse, JsonResponse

from support.models import Role, User
from support.prepared import prepared
from support.visits.routes import Call, widget_route
from tickets import unread


@widget_route
def unread_count(call: Call) -> HttpResponse:
    """Whoever is no customer has nothing unread, so the answer does not say who is known."""
    if identity := call.identity():
        customer_id = _customer_id.first(identity.email)
    else:
        visit = call.earlier_visit()
        customer_id = visit.user.pk if visit else None
    return JsonResponse({"unread": unread.count(customer_id, call.product) if customer_id else 0})


@prepared
def _customer_id(email: str) -> QuerySet[User, int]:
    return User.objects.filter(email=email, is_active=True, role=Role.CUSTOMER).values_list("pk", flat=True)
