"""Finds what is wrong with the installation, and what to do about it, from settings and rows alone."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone
from django.utils.timesince import timesince

from agents.chats.strangers import daily_cap
from agents.models import Session
from agents.reasoners import health
from agents.reasoners.health import Notice
from knowledge import retrieval
from knowledge.models import Article
from policies.models import AskSettings, Connection, Tool
from support import credentials, disk, pulse
from support.models import Product
from support.visits.identity import secret_warning
from tickets.models import Mailbox, OutgoingMail, Poll

# The sweeper passes every 5 s, and a mailbox is read every 15 s or, after an error, every minute.
OVERDUE = timedelta(minutes=2)
RECENT = timedelta(days=7)
START_THE_WORKER = "Check that the worker and beat are running, and read their log."


def find() -> list[Notice]:
    """Lists the dangers before the warnings."""
    found = [*_disk(), *_model(), *_worker(), *_outgoing_mail(), *_mailboxes(), *_products(), *_credentials()]
    found += [*_widget_secrets(), *_changed_tools()]
    found += _strangers()
    return sorted(found, key=lambda notice: notice.level != "danger")


def _disk() -> Iterator[Notice]:
    if disk.is_full():
        advice = "Make room where DATA_DIR and the database are. The desk then goes on by itself."
        yield Notice("danger", "The disk is full, so new tickets and replies are refused.", advice)


def _model() -> Iterator[Notice]:
    for trouble in dict.fromkeys([health.provider_trouble(), *health.unknown_models()]):
        if trouble:
            yield Notice("danger", trouble)
    if not retrieval.is_hybrid():
        advice = "Let the worker reach huggingface.co, or copy the model into HF_HOME."
        yield Notice("warning", health.BM25_ALONE, advice)


def _worker() -> Iterator[Notice]:
    if pulse.has_stopped():
        yield Notice(
            "danger",
            f"No background work has run for over {pulse.SILENCE_SECONDS} seconds, so the AI and mail wait.",
            f"{START_THE_WORKER} If they are, check Redis. Nothing is lost meanwhile.",
        )
    long_ago = timezone.now() - OVERDUE
    late = Session.objects.claimable().filter(due_at__lt=long_ago).exclude(lease_until__gt=long_ago)
    if oldest := late.order_by("due_at").values_list("due_at", flat=True).first():
        count = late.count()
        yield Notice(
            "danger",
            f"The worker looks dead or overloaded: {count} AI turn{pluralize(count, ' is,s are')} overdue, "
            f"by up to {timesince(oldest)}.",
            f"{START_THE_WORKER} Nothing is lost: the turns run when it is back.",
        )


def _outgoing_mail() -> Iterator[Notice]:
    if settings.EMAIL_BACKEND.endswith("filebased.EmailBackend"):
        yield Notice(
            "warning",
            "Mail is written to a folder, so nobody receives replies or sign-in codes.",
            f"Set EMAIL_URL to your SMTP server and restart. Until then, look in {settings.EMAIL_FILE_PATH}.",
        )
    state = OutgoingMail.State
    # A pending mail that was never tried has only been held back by the hourly limit.
    retried = Q(state=state.PENDING, attempts__gt=0)
    given_up = Q(state__in=[state.FAILED, state.UNKNOWN], due_at__gt=timezone.now() - RECENT)
    failing = OutgoingMail.objects.filter(retried | given_up)
    if latest := failing.last():
        count = failing.count()
        yield Notice(
            "warning",
            f"{count} recent mail{pluralize(count)} did not go out. The latest error: {latest.error}",
            "Check EMAIL_URL and the addresses, then send the failed ones again.",
            reverse("admin:tickets_outgoingmail_changelist") + f"?state__exact={latest.state}",
        )


def _mailboxes() -> Iterator[Notice]:
    for mailbox in Mailbox.objects.filter(enabled=True).exclude(host="").select_related("poll"):
        poll, url = getattr(mailbox, "poll", None), reverse("admin:tickets_mailbox_change", args=[mailbox.pk])
        stopped = f"Mail to {mailbox} is not being fetched."
        if poll and poll.error:
            yield Notice("danger", f"{stopped} {poll.error}", "Check its server, user and credential.", url)
        elif _next_poll_at(mailbox, poll) < timezone.now() - OVERDUE:
            yield Notice("danger", stopped, START_THE_WORKER, url)


def _next_poll_at(mailbox: Mailbox, poll: Poll | None) -> datetime:
    return (poll.lease_until or poll.due_at) if poll else mailbox.history.latest().history_date


def _products() -> Iterator[Notice]:
    has_articles = Exists(Article.objects.retrievable().filter(product=OuterRef("pk")))
    for product in Product.objects.filter(~has_articles, mode=Product.Mode.LIVE):
        tickets = "all that a look-up cannot answer goes" if product.context else "all its tickets go"
        yield Notice(
            "warning",
            f"{product} is live with no validated public article, so {tickets} to staff.",
            "Import articles, or validate its drafts.",
            reverse("admin:knowledge_article_changelist") + f"?product__id__exact={product.pk}",
        )


def _credentials() -> Iterator[Notice]:
    in_use = Tool.objects.filter(enabled=True)
    for rows, switched in (
        (in_use, "the tool"),
        (Connection.objects.filter(pk__in=in_use.values("connection")), "its tools"),
    ):
        kind = rows.model._meta.model_name
        for row in rows.exclude(credential="").select_related("product"):
            try:
                credentials.TOOL.read(row.credential)
            except credentials.Unusable as error:
                yield Notice(
                    "warning",
                    f"{row.product}'s {kind} {row.key} cannot run. {error}",
                    f"Set it for the web server and the worker and restart them, or switch {switched} off.",
                    reverse(f"admin:policies_{kind}_change", args=[row.pk]),
                )


def _widget_secrets() -> Iterator[Notice]:
    for product in Product.objects.exclude(widget_secret=""):
        if product.widget_origins and (warning := secret_warning(product)):
            yield Notice(
                "warning",
                f"{product}'s widget needs a new secret. {warning}",
                "Make one with “openssl rand -hex 32”, set it here and in your app, and restart both.",
                reverse("admin:support_product_change", args=[product.pk]),
            )


def _strangers() -> Iterator[Notice]:
    cap = daily_cap(AskSettings.current())
    if cap.most and cap.is_used_up:
        yield Notice(
            "warning",
            f"Strangers have used the AI {cap.most:,} time{pluralize(cap.most)} today, which is their cap. "
            "Until midnight they get search, and their tickets go straight to staff.",
            "If they are real visitors, raise the cap in Ask settings.",
            reverse("admin:policies_asksettings_changelist"),
        )


def _changed_tools() -> Iterator[Notice]:
    for tool in Tool.objects.awaiting_review().select_related("product"):
        yield Notice(
            "warning",
            f"{tool.product}'s tool {tool.key} is off, because its MCP server changed or removed it.",
            "Review the change. Until then, the AI works without this tool.",
            reverse("admin:policies_tool_review", args=[tool.pk]),
        )
