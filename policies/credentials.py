import os
import re

# The prefix keeps Admin from sending any other setting, such as SECRET_KEY, to a URL of its choice.
NAME = re.compile(r"TOOL_SECRET_[A-Za-z0-9_]+")
BAD_NAME = "A credential is the name of an environment variable that starts with TOOL_SECRET_."
MASK = "[credential]"


class Unusable(ValueError):
    pass


def read(name: str) -> str:
    if not NAME.fullmatch(name):
        raise Unusable(BAD_NAME)
    secret = os.environ.get(name, "").strip()
    if not secret:
        raise Unusable(f"The variable {name} is not set.")
    if not (secret.isascii() and secret.isprintable()):
        raise Unusable(f"The variable {name} holds characters that cannot go in a header.")
    return secret
