"""Teaching the critic, from the oddest tiles of good packs and from flaws planted on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from inspection.arrays import Floats, Indices, Picture
from inspection.critic import clues_of, suspicion
from inspection.learning.descent import Trainer, averaged
from inspection.learning.flaws import spoil
from inspection.learning.lesson import Lesson
from inspection.model import Critic
from inspection.tiles import Reading
from inspection.whitening import Scales

_MOST_SOUND_TILES = 32_000
_ODD_SHARE = 0.2
_DRAWS_A_COPY = 80
_VISIBLE = 5
"""The whitened change below which a planted flaw cannot be seen, and must not be taught."""
_STEPS_A_PACK = 4
_STEPS = 250, 1250
_COPIES_A_PACK = 2
_MOST_COPIED_PIXELS = 30_000_000


@dataclass(frozen=True)
class Fold:
    packs: Indices
    read: Callable[[int, Picture | None], Reading]
    """A pack, or a spoilt copy, under a whitening that has not seen it, as on the line."""


def learn_critic(
    lesson: Lesson, scales: Scales, folds: Sequence[Fold]
) -> tuple[Critic, Floats] | None:
    """The critic, and each pack's suspicion map from a part of it that has not seen that pack.

    None where the flaws seldom show, as when nearly all the face is ignored.
    """
    packs = [(int(pack), fold) for fold in folds for pack in fold.packs]
    flats = [lesson.examples[pack].flat for pack, _ in packs]
    pixels = sum(flat.shape[0] * flat.shape[1] for flat in flats)
    copies = min(_COPIES_A_PACK, round(_MOST_COPIED_PIXELS / pixels) or 1)
    quota = min(_MOST_SOUND_TILES // len(packs), int(_ODD_SHARE * lesson.watched.size))

    def samples(job: tuple[int, Fold]) -> tuple[Floats, Indices]:
        """Tiles' clues, and how often each was drawn as a flaw: never, if it is sound."""
        pack, fold = job
        random = np.random.default_rng(pack)
        good = fold.read(pack, None)
        clues = [clues_of(good, scales)[scales.places[_odd(good, scales, random)[:quota]]]]
        draws = [np.zeros(quota, np.intp)]
        for donor in random.integers(len(flats), size=copies):
            spoilt, weights = spoil(lesson.examples[pack].flat, flats[donor], random)
            bad = fold.read(pack, spoilt)
            change = np.linalg.norm((bad.white - good.white)[:, scales.spans[0]], axis=0)
            chances = weights.ravel() * (change > _VISIBLE).astype(np.float64)
            if chances.any():
                drawn = random.multinomial(_DRAWS_A_COPY, chances / chances.sum())
                clues.append(clues_of(bad, scales)[scales.places[drawn > 0]])
                draws.append(drawn[drawn > 0])
        return np.concatenate(clues), np.concatenate(draws)

    clues, draws = zip(*lesson.crew.map("planting flaws", samples, packs), strict=True)
    if sum(own.any() for own in draws) < len(packs) / 2:
        return None
    owners = np.repeat([pack for pack, _ in packs], list(map(len, draws)))
    trainer, drawn = Trainer(np.concatenate(clues)), np.concatenate(draws)
    suspicions = np.zeros((len(lesson.examples), *lesson.watched.shape), np.float32)
    steps = int(np.clip(_STEPS_A_PACK * len(packs), *_STEPS))

    def without(number: int) -> Critic:
        fold = folds[number]
        others = np.flatnonzero(~np.isin(owners, fold.packs))
        sound, flawed = others[drawn[others] == 0], others.repeat(drawn[others])
        critic = trainer.train(sound, flawed, steps, np.random.default_rng(number))
        for pack in fold.packs:
            found = suspicion(critic, clues_of(fold.read(pack, None), scales), scales)
            suspicions[pack] = found * lesson.watched
        return critic

    return averaged(lesson.crew.map("learning flaws", without, range(len(folds)))), suspicions


def _odd(reading: Reading, scales: Scales, random: Generator) -> Indices:
    """Tiles in the order of a lottery, where the chance goes with the distance's fourth power."""
    distances = reading.distances[scales.spans[0]]
    return (random.exponential(size=len(distances)) / (distances**4 + 1e-9)).argsort()
