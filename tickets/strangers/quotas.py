"""Daily limits that parallel requests cannot slip under. A day ends at midnight in TIME_ZONE."""

from typing import NamedTuple

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.crypto import salted_hmac

from support.models import User
from tickets.models import Tally


class Quota(NamedTuple):
    what: str
    who: str
    most: int

    @property
    def key(self) -> str:
        return salted_hmac("tally", f"{self.what} by {self.who}", algorithm="sha256").hexdigest()

    @property
    def is_used_up(self) -> bool:
        return Tally.objects.filter(day=timezone.localdate(), key=self.key, count__gte=self.most).exists()


def of_visitor(what: str, stranger: User, *, most: int, most_of_network: int) -> list[Quota]:
    """Anyone can become a new stranger, so their network address is counted too."""
    return [
        Quota(what, f"visitor {stranger.email}", most),
        Quota(what, f"network {stranger.network_address}", most_of_network),
    ]


def of_address(what: str, email: str, *, most: int) -> Quota:
    """Many providers deliver a.nn+1@ to ann@, so such addresses are counted as one."""
    name, _, domain = email.rpartition("@")
    return Quota(what, f"address {name.partition('+')[0].replace('.', '')}@{domain}", most)


@transaction.atomic
def take(*quotas: Quota) -> bool:
    """Counts one use against all of the quotas, or against none if one is used up.

    Their rows stay locked until the transaction ends, so callers give the narrowest quota first.
    """
    today, counted = timezone.localdate(), []
    for quota in quotas:
        tally, _ = Tally.objects.select_for_update().get_or_create(day=today, key=quota.key)
        if tally.count >= quota.most:
            return False
        counted.append(tally.pk)
    Tally.objects.filter(pk__in=counted).update(count=F("count") + 1)
    return True
