"""A visit is someone's stay in one product's widget. A token in a header stands in for the session cookie.

The frame gets that token from `views.start_visit`, and sends it with each request for an ordinary page.
`middleware.WidgetVisits` then sets `request.visit` and `request.user`, and lets only the views that are
`open_to_widget` answer. docs/identity.md describes it for the developers of host apps.
"""

# ruff: noqa: F401
from support.visits.actions import stranger_identified
from support.visits.middleware import open_to_widget, visit_of
from support.visits.tokens import Proof, Visit, end, start
