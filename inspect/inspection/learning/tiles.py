"""How each tile of a good pack varies, and how far it may stray."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from inspection.arrays import Floats, Indices, Mask, Picture
from inspection.batch import per_thread
from inspection.critic import clues_of
from inspection.features import FeatureMeter
from inspection.learning.allowances import learn_allowances
from inspection.learning.covariance import whitening_of
from inspection.learning.critic import Fold, learn_critic
from inspection.learning.lesson import Lesson
from inspection.learning.ranks import evenly
from inspection.model import Tiles
from inspection.whitening import Scales, distances

_FOLDS = 4
_ROOMS = 1, 1, 1.15
"""By scale. The largest groups follow the light and the pose most, and add the least."""
_CRITIC_ROOM = 0.67
"""Each fold's critic is noisier than their average, which is what judges in the end."""
_GROSS = 2.5
"""Times the calm packs' high score."""

Fit = tuple[Floats, Floats]
"""The means and the factors of `Tiles`."""


class TileLearner:
    """`clearness` is each example's weight for each tile, and is given for boxes only."""

    def __init__(self, lesson: Lesson, clearness: Floats | None) -> None:
        self._lesson = lesson
        self._box = box = clearness is not None
        self._scales = Scales(*lesson.watched.shape)
        self._looks = np.array([example.look for example in lesson.examples])
        self._vouched = np.array([example.vouched for example in lesson.examples])
        grid, count = lesson.watched.shape, len(lesson.examples)
        self._weights = np.ones((count, *grid), np.float32) if clearness is None else clearness
        self._meter = meter = per_thread(lambda: FeatureMeter(lesson.looks[0].shape, box))
        self._names, self._floors = meter().names, meter().floors
        self._numbers = np.empty((count, len(self._names), *grid), np.float32)

        def measure(index: int) -> None:
            example = lesson.examples[index]
            self._numbers[index] = meter().measure(example.flat, example.light)

        lesson.crew.map("measuring tiles", measure, range(count))

    def learn(self, sound: Mask) -> tuple[Tiles, Floats]:
        """The model of the `sound` examples, and their held-out scores; the others' are NaN."""
        scores = np.full(len(sound), np.nan, np.float32)
        gross = self._gross(np.flatnonzero(sound))
        packs = np.setdiff1d(np.flatnonzero(sound), gross)
        folds = self._folds(packs)
        fits = self._lesson.crew.map(
            "setting limits", lambda fold: self._fit(np.setdiff1d(packs, fold)), folds
        )
        held_out = np.empty((len(sound), self._scales.size), np.float32)
        for fit, fold in zip(fits, folds, strict=True):
            held_out[fold] = self._distances(fit, fold)
        maps, rooms = self._scales.maps(held_out), list(_ROOMS)
        _, scores[packs] = learn_allowances([own[packs] for own in maps], rooms, self._lesson.aim)
        kept = packs[(scores[packs] <= 1) | self._vouched[packs]]
        views = [
            Fold(np.intersect1d(fold, kept), partial(self._clues, fit))
            for fit, fold in zip(fits, folds, strict=True)
        ]
        critic = None
        if not self._box and (learnt := learn_critic(self._lesson, self._scales, views)):
            critic, suspicions = learnt
            maps, rooms = [*maps, suspicions], [*rooms, _CRITIC_ROOM]
        allowed, scores[kept] = learn_allowances([m[kept] for m in maps], rooms, self._lesson.aim)
        allowances = np.concatenate(allowed, axis=None)
        fit = self._fit(kept)
        scores[gross] = (self._distances(fit, gross) / allowances[: self._scales.size]).max(axis=1)
        return Tiles(self._names, *fit, allowances, critic), scores

    def _folds(self, packs: Indices) -> Sequence[Indices]:
        """Dealt out look by look, so that every fold leaves some of each look to learn from."""
        order = packs[np.argsort(self._looks[packs], kind="stable")]
        return [order[fold::_FOLDS] for fold in range(_FOLDS)]

    def _residual(self, means: Floats, pack: int, numbers: Floats, watched: Mask | bool) -> Floats:
        residual = numbers - means[self._looks[pack]]
        residual *= self._weights[pack] * watched
        out = np.empty((len(self._names), self._scales.size), np.float32)
        self._scales.stack(residual, out)
        return out

    def _fit(self, packs: Indices) -> Fit:
        means = np.zeros((len(self._lesson.looks), *self._numbers.shape[1:]), np.float32)
        weights = np.full((len(means), 1, *means.shape[2:]), 1e-9, np.float32)
        for pack in packs:
            means[self._looks[pack]] += self._numbers[pack] * self._weights[pack]
            weights[self._looks[pack]] += self._weights[pack]
        means /= weights
        residuals = np.empty((len(packs), len(self._names), self._scales.size), np.float32)
        for pack, own in zip(packs, residuals, strict=True):
            own[:] = self._residual(means, pack, self._numbers[pack], watched=True)
        return means, whitening_of(residuals, self._floors, self._scales)

    def _whitened(self, fit: Fit, pack: int, numbers: Floats) -> tuple[Floats, Floats]:
        """The whitened residuals, and their lengths."""
        white = self._residual(fit[0], pack, numbers, self._lesson.watched)
        lengths = np.empty(self._scales.size, np.float32)
        distances(white, fit[1], lengths)
        return white, lengths

    def _distances(self, fit: Fit, packs: Indices) -> Floats:
        found = [self._whitened(fit, pack, self._numbers[pack])[1] for pack in packs]
        return np.array(found, np.float32).reshape(len(packs), self._scales.size)

    def _clues(self, fit: Fit, pack: int, spoilt: Picture | None) -> Floats:
        light = self._lesson.examples[pack].light
        numbers = self._numbers[pack] if spoilt is None else self._meter().measure(spoilt, light)
        return clues_of(*self._whitened(fit, pack, numbers))

    def _gross(self, packs: Indices) -> Indices:
        """Packs far from the rest. Several with one defect would hide each other in the folds."""
        oddness = self._oddness(packs)
        odd = (oddness > 1.3 * np.percentile(oddness, 75)) & ~self._vouched[packs]
        if not odd.any():
            return packs[:0]
        calm = packs[~odd]
        probes = np.array(evenly(list(calm), len(calm) // 4))
        fit = self._fit(np.setdiff1d(calm, probes))
        found = self._scales.maps(self._distances(fit, np.concatenate([packs[odd], probes])))
        worst = np.array([own.max(axis=(1, 2)) for own in found]).T
        high = np.percentile(worst[odd.sum() :], 90, axis=0)
        return np.compress((worst[: odd.sum()] > _GROSS * high).any(axis=1), packs[odd])

    def _oddness(self, packs: Indices) -> Floats:
        """A crude score from medians alone, on the coarsest scale."""
        coarse = self._scales.coarsest(self._numbers)[packs]
        for look in np.unique(self._looks[packs]):
            own = self._looks[packs] == look
            coarse[own] = np.abs(coarse[own] - np.median(coarse[own], axis=0))
        coarse /= np.median(coarse, axis=0) + self._floors[:, None, None] / 4
        seen = self._scales.coarsest(self._weights[packs] * self._lesson.watched)
        return np.asarray((coarse.mean(axis=1) * seen**2).max(axis=(1, 2)))
