"""Simpler decision rules that gate.py compares with the gate. Each returns True to block."""

from collections.abc import Callable

import numpy as np
from scipy import stats

from gate_data import Random, Run, Values

Rule = Callable[[Run, Run, Random], bool]


def summarise(run: Run, best: bool = False) -> Values:
    """One value for each quantity and launch."""
    return np.array(
        [v if v.ndim == 1 else v.max(axis=1) if best else v.mean(axis=1) for v in run.values()]
    )


def worsening_sign(run: Run) -> Values:
    """For each quantity, the sign of a change for the worse."""
    return np.array([-1.0 if "tps" in name else 1.0 for name in run])


def fixed_threshold(base: Run, head: Run, _: Random) -> bool:
    change = summarise(head).mean(axis=1) / summarise(base).mean(axis=1) - 1
    return bool(np.any(worsening_sign(base) * change > 0.02))


def mann_whitney(alpha: float, threshold: float) -> Rule:
    def blocks(base: Run, head: Run, _: Random) -> bool:
        before, after = summarise(base), summarise(head)
        p = stats.mannwhitneyu(before, after, axis=1).pvalue
        change = np.median(after, axis=1) / np.median(before, axis=1) - 1
        return bool(np.any((p < alpha) & (worsening_sign(base) * change > threshold)))

    return blocks


def simple_sign_flip(base: Run, head: Run, rng: Random) -> bool:
    """A maximum test on u / (1 + u^2) of each round's log ratio, for mean and best sample."""
    ratios = [np.log(summarise(head, best) / summarise(base, best)) for best in (False, True)]
    worsening = np.concatenate([worsening_sign(base)[:, None] * ratio for ratio in ratios])
    u = worsening / np.maximum(np.median(abs(worsening), axis=1, keepdims=True), 1e-12)
    scores = u / (1 + u * u)
    scores /= np.maximum(np.linalg.norm(scores, axis=1, keepdims=True), 1e-12)
    signs = rng.choice([-1.0, 1.0], size=(scores.shape[1], 4000))
    critical = np.quantile((scores @ signs).max(axis=0), 0.99)
    return bool(np.any((scores.sum(axis=1) > critical) & (np.median(worsening, axis=1) > 0.02)))


RULES: dict[str, dict[str, Rule]] = {
    "single": {"fixed 2% threshold": fixed_threshold},
    "sequential": {
        "Mann-Whitney p<0.05": mann_whitney(0.05, 0),
        "fixed 2% threshold on means": fixed_threshold,
    },
    "interleaved": {
        "simple sign-flip maximum test": simple_sign_flip,
        "Mann-Whitney p<0.002 and over 2%": mann_whitney(0.002, 0.02),
        "Mann-Whitney p<0.002 and over 10%": mann_whitney(0.002, 0.10),
        "Mann-Whitney p<0.05": mann_whitney(0.05, 0),
    },
}
