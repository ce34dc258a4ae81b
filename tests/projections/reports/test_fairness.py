"""Whether a die looks fair."""

import pytest

from projections.reports.fairness import chi_squared_tail, fairness


@pytest.mark.parametrize(
    ("statistic", "freedom", "tail"),
    [(3.841, 1, 0.05), (9.210, 2, 0.01), (11.070, 5, 0.05), (36.191, 19, 0.01), (124.342, 100, 0.05)],
)
def test_the_chi_squared_tail_meets_its_critical_values(statistic, freedom, tail):
    assert chi_squared_tail(statistic, freedom) == pytest.approx(tail, abs=1e-4)


def test_fairness_says_when_the_sample_is_too_small():
    assert "too few" in fairness(20, {20: 99}).verdict
    assert "uneven" in fairness(20, {20: 100}).verdict
    assert "no sign" in fairness(20, dict.fromkeys(range(1, 21), 5)).verdict
