import random

import pytest

from agents.evaluation.calibration import holdout
from agents.evaluation.calibration.curve import Advice, Guess, Point, curve, point_at, recommend


def at(confidence, *, right=0, wrong=0):
    return [[Guess(confidence, True)]] * right + [[Guess(confidence, False)]] * wrong


def advise(examples, wanted=0.9, low=0.4):
    return recommend(curve(examples), wanted=wanted, low=low)


@pytest.mark.parametrize(
    ("right", "proceeded", "bound"), [(81, 263, 0.2553), (15, 148, 0.0624), (1, 29, 0.0061), (0, 0, 0)]
)
def test_the_bound_is_wilson_s(right, proceeded, bound):
    assert Point(0.5, 300, proceeded, right).lower_bound == pytest.approx(bound, abs=0.0001)


def test_the_safe_threshold_with_most_coverage_is_recommended_and_none_below_low():
    examples = at(0.9, right=100) + at(0.57, right=50, wrong=3) + at(0.5, right=10, wrong=40) + [[]] * 7

    assert advise(examples).point == Point(0.57, total=210, proceeded=153, right=150)
    assert advise(examples, wanted=0.96).point.threshold == 0.9
    assert advise(examples, wanted=0.7).point.threshold == 0.5
    assert advise(examples, low=0.6).point.threshold == 0.9


def test_equal_confidences_are_let_in_together_whatever_their_order():
    examples = at(0.8, right=60, wrong=40)

    assert advise(examples) == advise(examples[::-1]) == Advice()
    assert advise(at(0.856, right=40)).point.threshold == 0.85


def test_a_ticket_counts_once_by_its_first_guess_to_reach_the_threshold():
    ticket = [Guess(0.6, False), Guess(0.9, True), Guess(0.95, True)]

    assert [point_at(high, [ticket]) for high in (0.6, 0.7, 0.96)] == [
        Point(0.6, 1, proceeded=1, right=0),
        Point(0.7, 1, proceeded=1, right=1),
        Point(0.96, 1, proceeded=0, right=0),
    ]


def test_too_little_data_says_how_much_more_would_do():
    assert advise([]) == Advice(more_needed=100)
    assert advise([], wanted=0.99) == Advice(more_needed=381)
    assert advise(at(0.9, right=32, wrong=4)) == Advice(more_needed=64)
    assert advise(at(0.9, right=34)) == Advice(more_needed=1)
    assert advise(at(0.9, right=35)).point

    sample = at(0.9, right=19, wrong=1) + at(0.5, wrong=20)
    assert 6 * 40 < 40 + advise(sample).more_needed <= 7 * 40
    assert (advise(sample * 6).point, advise(sample * 7).point.threshold) == (None, 0.9)


def test_one_lucky_guess_among_many_bad_ones_is_no_reason_to_gather_more():
    assert advise(at(0.99, right=1) + at(0.8, right=100, wrong=100)) == Advice()


def test_a_recommendation_holds_on_unseen_halves_and_noise_gets_none():
    chance = random.Random(1)
    confidences = [round(chance.random() ** 0.3, 2) for _ in range(400)]
    honest = [[Guess(each, chance.random() < each + 0.15)] for each in confidences]
    noise = [[Guess(each, chance.random() < 0.6)] for each in confidences[:100]]

    found = holdout.figures(honest, low=0.4)
    assert found["held"] >= 0.85 * found["recommended"] > 30
    assert found["median_coverage"] > 0.5
    assert holdout.figures(noise, low=0.4)["recommended"] == 0


def test_a_threshold_is_judged_on_the_half_that_did_not_choose_it():
    # Only a half that got fewer than its share of the mistakes recommends, so the other has too many.
    found = holdout.figures(at(0.9, right=36, wrong=24), low=0.4, wanted=0.5)

    assert 0 <= found["held"] < found["recommended"] < 50
