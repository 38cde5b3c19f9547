"""Decides what the check after a fix means. No check is run when the customer says "still broken"."""

from enum import Enum, auto

from policies.outcomes import Verdict

MOST_FALSE_CLAIMS = 3


class Conclusion(Enum):
    PROVEN = auto()
    TRY_AGAIN = auto()
    GO_ON = auto()
    SAY_SO_AND_GO_ON = auto()
    VERIFICATION_FAILED = auto()
    UNVERIFIED = auto()
    ASK_IF_IT_HELPED = auto()


def conclude(
    after: Verdict | None, *, is_second_try: bool, says_fixed: bool, false_claims: int
) -> Conclusion:
    """`after` is the verdict of the check, or None if there is none or its pass would prove nothing."""
    if after is None:
        return Conclusion.UNVERIFIED if says_fixed else Conclusion.ASK_IF_IT_HELPED
    if after == Verdict.PASSED:
        return Conclusion.PROVEN
    if not is_second_try:
        return Conclusion.TRY_AGAIN
    if not says_fixed:
        return Conclusion.GO_ON
    if false_claims + 1 >= MOST_FALSE_CLAIMS:
        return Conclusion.VERIFICATION_FAILED
    return Conclusion.SAY_SO_AND_GO_ON
