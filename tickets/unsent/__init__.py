"""What a person types into a form is sent once, or else kept for them.

Text that has been posted and not sent waits in an `UnsentForm`, with its files. Text that has not been posted
yet is saved in the browser by static/unsent.js, which drops it when the server says that it has arrived.

A form joins in by including parts/unsent.html, which needs `unsent` from `for_page`. Its view is decorated
with `keeps_typing`, and ends each post with `PostedForm.send` or `PostedForm.keep`.
"""

# ruff: noqa: F401
from tickets.unsent.forms import PostedForm, delete_expired, for_page, unanswered_messages
from tickets.unsent.views import answer_for, keeps_typing
