"""How each tile of a good pack varies, and how far it may stray."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from inspection.arrays import Floats, Indices, Mask, Picture
from inspection.batch import per_thread
from inspection.features import FeatureMeter
from inspection.learning.allowances import OUTRIGHT_ROOM, learn_limits
from inspection.learning.covariance import whitening_of
from inspection.learning.critic import Fold, learn_critic
from inspection.learning.foresight import learn_foresight
from inspection.learning.lesson import Lesson
from inspection.learning.ranks import evenly
from inspection.model import Foresight, Tiles
from inspection.tiles import Reading, TileReader

_FOLDS = 4
_PACKS_FOR_FORESIGHT = 48
_GROSS = 2.5
"""Times the calm packs' high score."""

Fit = tuple[Floats, Floats]
"""The means and the factors of `Tiles`."""


class TileLearner:
    """`clearness` is each example's weight for each tile, and is given for boxes only."""

    def __init__(self, lesson: Lesson, clearness: Floats | None) -> None:
        self._lesson = lesson
        self._box = box = clearness is not None
        self._reader = TileReader(lesson.watched, None)
        self._scales = self._reader.scales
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
        foresight = None if self._box else self._foresight(packs)
        self._reader = TileReader(self._lesson.watched, foresight)
        folds = self._folds(packs)
        fits = self._lesson.crew.map(
            "setting limits", lambda fold: self._fit(np.setdiff1d(packs, fold)), folds
        )
        held_out = np.empty((len(sound), self._scales.size), np.float32)
        for fit, fold in zip(fits, folds, strict=True):
            held_out[fold] = self._distances(fit, fold)
        aim, room = self._lesson.aim, 1 if self._box else OUTRIGHT_ROOM
        scores[packs] = learn_limits(held_out[packs], None, self._scales, aim).scores / room
        kept = packs[(scores[packs] <= 1) | self._vouched[packs]]
        views = [
            Fold(np.intersect1d(fold, kept), partial(self._read, fit))
            for fit, fold in zip(fits, folds, strict=True)
        ]
        critic, suspicions = None, None
        if not self._box and (learnt := learn_critic(self._lesson, self._scales, views)):
            critic, suspicions = learnt[0], learnt[1][kept]
        allowances, outright, scores[kept] = learn_limits(
            held_out[kept], suspicions, self._scales, aim
        )
        means, factors = fit = self._fit(kept)
        allowed = allowances[: self._scales.size] * outright
        scores[gross] = (self._distances(fit, gross) / allowed).max(axis=1)
        critic = critic and replace(critic, outright=outright)
        return Tiles(self._names, means, foresight, factors, allowances, critic), scores

    def _folds(self, packs: Indices) -> Sequence[Indices]:
        """Dealt out look by look, so that every fold leaves some of each look to learn from."""
        order = packs[np.argsort(self._looks[packs], kind="stable")]
        return [order[fold::_FOLDS] for fold in range(_FOLDS)]

    def _means(self, packs: Indices) -> Floats:
        means = np.zeros((len(self._lesson.looks), *self._numbers.shape[1:]), np.float32)
        weights = np.full((len(means), 1, *means.shape[2:]), 1e-9, np.float32)
        for pack in packs:
            means[self._looks[pack]] += self._numbers[pack] * self._weights[pack]
            weights[self._looks[pack]] += self._weights[pack]
        return means / weights

    def _foresight(self, packs: Indices) -> Foresight:
        some = evenly(list(packs), _PACKS_FOR_FORESIGHT)
        changes = self._numbers[some] - self._means(packs)[self._looks[some]]
        return learn_foresight(changes, self._floors, self._lesson.watched)

    def _fit(self, packs: Indices) -> Fit:
        means = self._means(packs)
        residuals = np.empty((len(packs), self._scales.size, len(self._names)), np.float32)
        for pack, own in zip(packs, residuals, strict=True):
            change = self._numbers[pack] - means[self._looks[pack]]
            cv2.transpose(self._reader.residuals(change, self._weights[pack]), own)
        return means, whitening_of(residuals, self._floors, self._scales)

    def _read(self, fit: Fit, pack: int, spoilt: Picture | None = None) -> Reading:
        light = self._lesson.examples[pack].light
        numbers = self._numbers[pack] if spoilt is None else self._meter().measure(spoilt, light)
        weights = self._weights[pack] * self._lesson.watched
        return self._reader.read(numbers, fit[0][self._looks[pack]], weights, fit[1])

    def _distances(self, fit: Fit, packs: Indices) -> Floats:
        found = [self._read(fit, pack).distances for pack in packs]
        return np.array(found, np.float32).reshape(len(packs), self._scales.size)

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
