import math

import numpy as np
import pytest
from scipy.stats import binomtest, norm
from sklearn.metrics import roc_auc_score

from station.evidence.rates import auroc, share, suggest_limit


@pytest.mark.parametrize(("count", "total"), [(0, 20), (3, 50), (20, 20)])
def test_a_share_has_the_exact_interval(count, total):
    estimate = share(count, total)
    assert (estimate.low, estimate.high) == pytest.approx(binomtest(count, total).proportion_ci())


def test_auroc_agrees_with_scikit_learn_ties_included():
    random = np.random.default_rng(0)
    good, bad = list(random.integers(0, 6, 40)), list(random.integers(3, 9, 30))
    assert auroc(good, bad).value == pytest.approx(roc_auc_score([0] * 40 + [1] * 30, good + bad))


def test_a_perfect_auroc_on_few_packs_is_not_called_certain():
    assert auroc([0.5] * 10, [math.inf] * 10).value == 1
    assert auroc([0.5] * 10, [2] * 10).low < 0.9 < auroc([0.5] * 200, [2] * 200).low < 1


def test_the_auroc_interval_covers_the_truth():
    random = np.random.default_rng(1)
    truth = norm.cdf(2 / math.sqrt(2))
    trials = [
        auroc(list(random.normal(0, 1, 20)), list(random.normal(2, 1, 60))) for _ in range(99)
    ]
    assert sum(trial.low <= truth <= trial.high for trial in trials) >= 92


def test_a_supported_limit_keeps_its_promise_on_unseen_packs():
    random = np.random.default_rng(2)
    trials = [suggest_limit(list(random.normal(5, 1, 1000)), [], 0.01) for _ in range(200)]
    true_rates = np.array([norm.sf(trial.limit - 5) for trial in trials])
    assert all(trial.supported for trial in trials)
    assert (true_rates <= 0.01).mean() >= 0.93
    assert np.median(true_rates) > 0.003, "the limit is looser than it need be"


def test_too_few_good_packs_are_said_to_be_too_few():
    few, enough = (suggest_limit([0.5] * count, [0.4, 2], 0.01) for count in (298, 299))
    assert (few.supported, few.good_packs_needed, enough.supported) == (False, 299, True)
    assert (few.limit, few.catch_rate) == (0.51, 0.5)


def test_no_limit_can_cure_a_fault():
    assert suggest_limit([math.inf], [], 0.01) is None
    assert not suggest_limit([math.inf] * 9 + [0.5] * 400, [], 0.01).supported
