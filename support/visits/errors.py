from support.errors import Refused


class BadToken(Refused):
    """An identity or a visit is refused. The host app's developer reads `code` and the message."""

    status = 401

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
