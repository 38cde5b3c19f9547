"""Lengths of time as people write them in a file, such as 90s, 6h or 1d 12h."""

import re
from datetime import timedelta

from django.utils.translation import gettext, ngettext_lazy

_UNITS = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}
_COUNTED = {
    # Translators: These follow "in about", as in "I will carry on in about 2 days and 6 hours".
    "day": ngettext_lazy("%(count)d day", "%(count)d days", "count"),
    "hour": ngettext_lazy("%(count)d hour", "%(count)d hours", "count"),
    "minute": ngettext_lazy("%(count)d minute", "%(count)d minutes", "count"),
    "second": ngettext_lazy("%(count)d second", "%(count)d seconds", "count"),
}
_PART = r"(\d{1,7}(?:\.\d+)?)\s*(d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)\s*"


def read_duration(text: str) -> timedelta:
    written = text.strip().lower()
    if not re.fullmatch(f"(?:{_PART}){{1,4}}", written):
        raise ValueError(f"“{text[:40]}” is not a length of time. Write it as 90s, 15m, 6h or 2d.")
    seconds = {name[0]: size for name, size in _UNITS.items()}
    return timedelta(
        seconds=sum(float(count) * seconds[unit[0]] for count, unit in re.findall(_PART, written))
    )


def seconds_in_words(seconds: int) -> str:
    return in_words(timedelta(seconds=seconds))


def in_words(duration: timedelta) -> str:
    """Gives the two largest units, as in “1 day and 12 hours”, in the active language."""
    left, parts = max(round(duration.total_seconds()), 1), []
    for name, size in _UNITS.items():
        count, left = divmod(left, size)
        if count:
            parts.append(_COUNTED[name] % {"count": count})
    if len(parts) == 1:
        return parts[0]
    # Translators: Two lengths of time, as in "1 day and 12 hours".
    return gettext("%(larger)s and %(smaller)s") % {"larger": parts[0], "smaller": parts[1]}
