import threading

import pytest

from support.deadlines import call_within


def test_a_call_gives_its_result_even_if_that_is_an_exception():
    result = ValueError("only a value")
    assert call_within(30, lambda: result) is result


@pytest.mark.parametrize("error", [KeyError("lost"), TimeoutError("the call's own")])
def test_a_call_raises_its_own_error(error):
    def fail():
        raise error

    with pytest.raises(type(error)) as raised:
        call_within(30, fail)
    assert raised.value is error


def test_a_call_that_does_not_end_is_given_up_on():
    released = threading.Event()
    with pytest.raises(TimeoutError, match="No answer within 0 s"):
        call_within(0.01, released.wait)
    released.set()
