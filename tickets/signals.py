"""How the desk tells the AI side what happened. Each is sent inside the transaction, with the ticket locked.

All carry `ticket` and `actor`.
"""

from django.dispatch import Signal

opened = Signal()
customer_wrote = Signal()
person_requested = Signal()
taken_over = Signal()
handed_back = Signal()
ended = Signal()  # the customer resolved it or linked it to a known issue, or it closed in silence
erased = Signal()  # carries `customer` in place of `ticket`
