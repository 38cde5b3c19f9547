"""Daily limits that parallel requests cannot slip under. A day ends at midnight in TIME_ZONE."""

import re
import unicodedata
from typing import NamedTuple

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from support import limits
from support.errors import TooFast
from support.models import User
from tickets.attachments.storing import Files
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
    """Many providers deliver a.nn+1@ to ann@, and all read "a\\nn"@ so. Such spellings count as one."""
    name, domain = unicodedata.normalize("NFKC", email).rsplit("@", 1)
    return Quota(what, "address " + re.sub(r"\W", "", name.partition("+")[0]) + f"@{domain}", most)


def with_shares(quota: Quota, stranger: User) -> list[Quota]:
    """Gives each network only a share of an address's quota, so that no one person can lock its owner out."""
    who = f"{quota.who} from {stranger.network_address}"
    return [Quota(quota.what, who, limits.NETWORKS_SHARE_OF_AN_ADDRESS), quota]


def take_room_for(files: Files, *, stranger: User) -> None:
    """Raises `TooFast` unless the files fit in what strangers may store today."""
    if not files:
        return
    own = of_visitor(
        "bytes", stranger, most=limits.FILE_BYTES_A_STRANGER, most_of_network=limits.FILE_BYTES_A_NETWORK
    )
    shared = Quota("bytes", "all strangers", limits.FILE_BYTES_ALL_STRANGERS)
    if not take(*own, shared, amount=sum(file.size for file in files)):
        raise TooFast(_("We cannot take more files today. Send this without them, or confirm your address."))


@transaction.atomic
def take(*quotas: Quota, amount: int = 1) -> bool:
    """Counts the amount against all of the quotas, or against none if one has too little left.

    Their rows stay locked until the transaction ends, so callers give the narrowest quota first.
    """
    today, counted = timezone.localdate(), []
    for quota in quotas:
        tally, _ = Tally.objects.select_for_update().get_or_create(day=today, key=quota.key)
        if tally.count + amount > quota.most:
            return False
        counted.append(tally.pk)
    Tally.objects.filter(pk__in=counted).update(count=F("count") + amount)
    return True
