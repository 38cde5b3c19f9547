from django import template
from django.db.models import Value

from tickets.models import IncomingMail, Poll
from tickets.queues import MOST_COUNTED

register = template.Library()


@register.simple_tag
def mail_in_need() -> dict[str, object]:
    """How much mail is held, and whether a mailbox cannot be read. One query, since every page makes it."""
    failing = Poll.objects.failing().values_list(Value("failing"))
    held = IncomingMail.objects.filter(state=IncomingMail.State.HELD).values_list(Value("held"))
    rows = [kind for (kind,) in failing.union(held, all=True)[: MOST_COUNTED + 1]]
    count = f"{MOST_COUNTED}+" if len(rows) > MOST_COUNTED else rows.count("held")
    return {"held": count, "is_failing": "failing" in rows}
