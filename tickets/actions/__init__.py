"""Every write to a ticket. Each action locks the ticket, checks it afresh and records an event.

An action brings the instance that it is given up to date, and raises `Refused` having changed nothing.
"""

# ruff: noqa: F401
from tickets.actions.automatic import (
    ask_approval,
    hand_off,
    leave_line,
    post_ai_message,
    post_notice,
    record_decision,
    resolve_on_their_word,
    resolve_with_proof,
    suggest_priority,
)
from tickets.actions.core import check_write_rate, lock, record, refuse_if_missed
from tickets.actions.customer import (
    confirm_identity,
    end_as_customer,
    mark_solved,
    request_person,
    write_as_customer,
)
from tickets.actions.following import (
    accept_issue,
    decline_issue,
    follow,
    offer_issue,
    tell_followers,
    unfollow,
    wait_on_issue,
)
from tickets.actions.language import set_language, suggest_language
from tickets.actions.opening import open_ticket, prepare_to_open
from tickets.actions.reopening import (
    accept_thanks,
    close_as_thanks,
    reopen,
    reopen_unread,
    tell_it_was_closed,
)
from tickets.actions.spam import mark_not_spam, mark_spam, put_in_spam
from tickets.actions.staff import (
    add_note,
    assign,
    close,
    dismiss_thanks,
    hand_back,
    publish,
    reply,
    resolve,
    set_priority,
    take,
    unpublish,
)
from tickets.actions.teamwork import add_tags, remove_tag, report_viewing
