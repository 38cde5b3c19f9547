from datetime import timedelta

import pytest

from support.durations import in_words, read_duration


@pytest.mark.parametrize(
    ("text", "seconds", "words"),
    [
        ("90s", 90, "1 minute and 30 seconds"),
        (" 6 H ", 6 * 3600, "6 hours"),
        ("1.5h", 5400, "1 hour and 30 minutes"),
        ("15 mins", 900, "15 minutes"),
        ("1d 12hrs 5m", 36 * 3600 + 300, "1 day and 12 hours"),
        ("0.2 seconds", 0.2, "1 second"),
    ],
)
def test_a_length_of_time_is_read_and_put_in_words(text, seconds, words):
    assert read_duration(text) == timedelta(seconds=seconds)
    assert in_words(read_duration(text)) == words


@pytest.mark.parametrize("text", ["", "6", "1h30", "-1h", "1 month", "500ms", "1,5h", "9" * 30 + "d"])
def test_anything_else_is_refused(text):
    with pytest.raises(ValueError, match="not a length of time"):
        read_duration(text)
