from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from support.errors import Refused
from support.models import SignedInRequest
from tickets import pages, queues
from tickets.access import team_only
from tickets.desk import bulk, outages, rows
from tickets.desk.sidebar import Overview, sidebar_for
from tickets.models import HandoffReason

# DRAFTED ends a session, and is never a ticket's reason.
REASONS = sorted(set(HandoffReason) - {HandoffReason.DRAFTED}, key=lambda reason: reason.label)


@team_only
def queue_page(request: SignedInRequest, issue_id: int | None = None) -> HttpResponse:
    if request.method != "POST":
        return _show_queue(request, issue_id)
    try:
        if request.POST.get("action") == "hand-back-untouched":
            shown = queues.listing(request.GET, request.user, issue_id)
            outcome = outages.hand_back(shown.tickets, actor=request.user)
        else:
            outcome = bulk.press(request.POST, actor=request.user)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return _show_queue(request, issue_id, status=refusal.status)
    for line in outcome.failures():
        messages.error(request, line)
    if not outcome.done:
        return _show_queue(request, issue_id, status=max(each.status for each in outcome.refusals.values()))
    messages.success(request, outcome.success())
    return redirect(request.get_full_path())


def _show_queue(request: SignedInRequest, issue_id: int | None, *, status: int = 200) -> HttpResponse:
    shown = queues.listing(request.GET, request.user, issue_id)
    page = rows.page_of(shown, request)
    listed = rows.as_text(page.tickets)
    sidebar = sidebar_for(request.user)
    untouched = _count_untouched(shown, sidebar["overview"])
    context = {
        "queue": shown.queue,
        "current_queue": shown.key,
        "words": shown.words,
        "tag": shown.tag,
        "reason": shown.reason,
        "reasons": REASONS,
        "untouched": untouched,
        "page": page,
        "rows": listed,
        **sidebar,
    }
    state = [list(sidebar["queues"]), listed, page.has_next, untouched]
    return pages.render_live(request, "desk/queue", context, state=state, status=status)


def _count_untouched(shown: queues.Listing, overview: Overview) -> int:
    """Counts the tickets offered for handing back. On most days there are none, and it costs no query."""
    is_offered_here = shown.key == "needs-person" or shown.reason in outages.REASONS
    if not (is_offered_here and overview.has_outage_tickets):
        return 0
    return outages.count_offered(shown.tickets)
