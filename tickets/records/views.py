from tempfile import TemporaryFile

from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache

from support.errors import Refused
from support.models import Role, SignedInRequest, User
from tickets import access, queues
from tickets.access import team_only
from tickets.desk.sidebar import sidebar_for
from tickets.models import KNOWN_ISSUES
from tickets.records import archive, spreadsheet
from tickets.records.erasing import erase_customer


@never_cache
@team_only
def export_queue(request: SignedInRequest, issue_id: int | None = None) -> HttpResponseBase:
    tickets = queues.listing(request.GET, request.user, issue_id).tickets
    name = f"tickets-{timezone.localdate()}.csv"
    return StreamingHttpResponse(
        spreadsheet.stream(tickets),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


@never_cache
@team_only
def customer_page(request: SignedInRequest, customer_id: int) -> HttpResponseBase:
    if not request.user.is_admin:
        raise Http404
    customer = get_object_or_404(User, pk=customer_id, role=Role.CUSTOMER)
    if request.method != "POST":
        return _show(request, customer)
    try:
        return _export(customer) if request.POST.get("action") == "export" else _erase(request, customer)
    except Refused as refusal:
        return _show(request, customer, refusal)


def _export(customer: User) -> FileResponse:
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    archive.write(customer, file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"customer-{customer.pk}.zip")


def _erase(request: SignedInRequest, customer: User) -> HttpResponseBase:
    if request.POST.get("email", "").strip().lower() != customer.email:
        raise Refused("That is not this customer's address. Nothing was erased.")
    erase_customer(customer=customer, actor=request.user)
    messages.success(request, "The customer and all their data have been erased.")
    return redirect("desk:queue")


def _show(request: SignedInRequest, customer: User, refusal: Refused | None = None) -> HttpResponseBase:
    tickets = access.visible_tickets(request.user).filter(requester=customer)
    context = {
        "customer": customer,
        "ticket_count": tickets.count(),
        "issues": tickets.filter(KNOWN_ISSUES),
        "refusal": refusal,
        **sidebar_for(request.user),
    }
    return render(request, "desk/customer.html", context, status=refusal.status if refusal else 200)
