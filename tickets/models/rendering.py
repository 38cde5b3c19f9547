from typing import Any

from django.db import models

from support import markdown


class RenderedBody(models.TextField):
    """A message's body as safe HTML, made when it is saved: Markdown was a third of a long thread's time.

    Where it is empty, pages render the body instead. So after a change to `support.markdown` that old
    messages should get too, a migration need only empty it.
    """

    def pre_save(self, message: Any, add: bool) -> str:
        message.html = str(markdown.render(message.body, as_typed=message.author_role == "customer"))
        return message.html
