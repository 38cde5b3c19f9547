class Refused(Exception):
    """An action did nothing, for a reason that can be shown to whoever asked for it."""

    status = 400


class Forbidden(Refused):
    status = 403


class Conflict(Refused):
    status = 409


class TooFast(Refused):
    status = 429


class Unavailable(Refused):
    status = 503
