"""Training the critic to tell planted flaws from the oddest tiles of good packs."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from inspection.arrays import Floats, Indices
from inspection.model import Critic

_HIDDEN = 32
_BATCH = 128
_ROUNDS = 5
_HARD_SHARE = 0.02
_FLAW_WEIGHT = 0.3
_RATE = 0.006


def train(sound: Floats, flawed: Floats, steps: int, random: Generator) -> Critic:
    """Both are tile x scale x clue. Logistic loss, by Adam.

    A pack is only as good as its worst tile, so a third of each batch is drawn from the sound
    tiles that the last round got most wrong.
    """
    shape = sound.shape[1:]
    sound, flawed = sound.reshape(len(sound), -1), flawed.reshape(len(flawed), -1)
    weights, votes = (
        random.standard_normal(size, np.float32) / size[0] ** 0.5
        for size in ((sound.shape[1], _HIDDEN), (_HIDDEN,))
    )
    biases, prior = np.zeros(_HIDDEN, np.float32), np.zeros(1, np.float32)
    learnt = [(own, 0 * own, 0 * own) for own in (weights, biases, votes, prior)]
    truth = np.repeat(np.array([1, 0, 0], np.float32), _BATCH)
    share = (1 - (1 - _FLAW_WEIGHT) * truth) / len(truth)

    def forward(clues: Floats) -> tuple[Floats, Floats]:
        hidden = np.maximum(clues @ weights + biases, 0)
        return hidden, hidden @ votes + prior

    def some(count: int) -> Indices:
        return random.integers(count, size=_BATCH)

    hard = np.arange(len(sound))
    for step in range(steps):
        if step and step % (steps // _ROUNDS) == 0:
            hard = np.argsort(-forward(sound)[1])[: int(_HARD_SHARE * len(sound)) + 1]
        batch = [flawed[some(len(flawed))], sound[some(len(sound))], sound[hard[some(len(hard))]]]
        clues = np.concatenate(batch)
        hidden, odds = forward(clues)
        error = share * (1 / (1 + np.exp(-odds.clip(-30, 30))) - truth)
        inner = error[:, None] * votes * (hidden > 0)
        slopes = clues.T @ inner, inner.sum(axis=0), error @ hidden, error.sum()
        rate = _RATE * (1 - step / steps) * (1 - 0.99 ** (step + 1)) ** 0.5
        for (own, mean, square), slope in zip(learnt, slopes, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            own -= rate * mean / (np.sqrt(square) + 1e-8)
    return Critic(weights.reshape(*shape, _HIDDEN), biases, votes, prior.item())


def averaged(critics: Sequence[Critic]) -> Critic:
    """One wide critic whose log-odds are the mean of theirs."""
    return Critic(
        np.concatenate([own.weights for own in critics], axis=-1),
        np.concatenate([own.biases for own in critics]),
        np.concatenate([own.votes for own in critics]) / len(critics),
        sum(own.prior for own in critics) / len(critics),
    )
