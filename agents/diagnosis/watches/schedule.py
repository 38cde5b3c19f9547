"""When a watch runs next. It reads no rows but those that it is given."""

from datetime import datetime, timedelta

from agents.models import Watch

FIRST_TRY_AFTER = timedelta(seconds=30)
FIRST_LOOK_AFTER_PROOF = timedelta(hours=1)
CONFIRM_FAILURE_AFTER = timedelta(seconds=20)
BUSY_RETRY_AFTER = timedelta(seconds=5)
# However many signals come, one watch rests this long between two runs.
SHORTEST_REST = timedelta(seconds=3)
# The intervals stop growing at this share of the watch hours, so a watch makes about twenty runs.
LONGEST_SHARE = 1 / 12


def ends_at(watch: Watch) -> datetime:
    return watch.renewed_at + timedelta(hours=watch.product.watch_hours)


def next_try(watch: Watch, now: datetime) -> datetime | None:
    """Each interval is as long as the watch is old, so they double. The last try is at the very end."""
    longest = timedelta(hours=watch.product.watch_hours) * LONGEST_SHARE
    interval = min(max(now - watch.started_at, FIRST_TRY_AFTER), longest)
    return min(now + interval, ends_at(watch)) if now < ends_at(watch) else None


def next_look_after_proof(watch: Watch, now: datetime) -> datetime | None:
    looks = [watch.started_at + FIRST_LOOK_AFTER_PROOF, ends_at(watch)]
    return min((look for look in looks if look > now), default=None)


def soonest(watch: Watch, now: datetime) -> datetime:
    """The time at which a signal may have it run. A signal never hurries the confirmation of a failure."""
    finished_at = watch.call.finished_at if watch.call else None
    rest = CONFIRM_FAILURE_AFTER if watch.is_failing else SHORTEST_REST
    return max(now, finished_at + rest) if finished_at else now
