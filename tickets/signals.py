"""How the desk tells the AI side what happened. Each is sent inside the transaction, with the ticket locked.

All carry `ticket` and `actor`.
"""

from django.dispatch import Signal

opened = Signal()
customer_wrote = Signal()  # also carries `message`, `channel` and `seen_at`
staff_wrote = Signal()  # publicly; also carries `message`
person_requested = Signal()
taken_over = Signal()
handed_back = Signal()
reopened = Signal()  # by anyone, while a reply to it was unread
ended = Signal()  # it was resolved, closed or linked to a known issue, other than by the AI
adopted = Signal()  # carries `stranger`, the `customer` that they proved to be, and their `tickets`
erased = Signal()  # carries `customer` in place of `ticket`
