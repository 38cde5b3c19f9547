import pytest

from agents.runner.loop import retry_delay


def test_it_backs_off_and_then_repeats():
    delays = [retry_delay(tries, seconds_left=120, retry_after=None) for tries in range(6)]
    assert delays == [2, 8, 15, 20, 20, 20]


def test_the_last_try_comes_when_the_time_is_up():
    assert retry_delay(3, seconds_left=4.5, retry_after=None) == 4.5


@pytest.mark.parametrize(("retry_after", "delay"), [(1, 1), (30, 30), (3600, 60)])
def test_retry_after_is_obeyed_for_up_to_a_minute(retry_after, delay):
    assert retry_delay(2, seconds_left=5, retry_after=retry_after) == delay
