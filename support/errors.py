class Refused(Exception):
    """An action did nothing, for a reason that can be shown to whoever asked for it."""

    status = 400
    retry_seconds = 0  # The same request may succeed after this wait.


class Forbidden(Refused):
    status = 403


class Conflict(Refused):
    status = 409


class TooFast(Refused):
    status = 429
    retry_seconds = 60


class Unavailable(Refused):
    status = 503


class Busy(Unavailable):
    retry_seconds = 2
