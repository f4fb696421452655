"""Teaching the critic, from the oddest tiles of good packs and from flaws planted on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from inspection.arrays import Floats, Indices, Picture
from inspection.critic import suspicion
from inspection.learning.descent import averaged, train
from inspection.learning.flaws import spoil
from inspection.learning.lesson import Lesson
from inspection.model import Critic
from inspection.whitening import Scales

_MOST_TILES = 50_000
"""Of each kind, sound and flawed."""
_ODD_SHARE = 0.25
_VISIBLE = 5
"""The whitened change below which a planted flaw cannot be seen, and must not be taught."""
_STEPS_A_PACK = 5
_STEPS = 250, 1250
_COPIES_A_PACK = 2
_MOST_COPIES = 250


@dataclass(frozen=True)
class Fold:
    packs: Indices
    clues: Callable[[int, Picture | None], Floats]
    """Of a pack, or of a spoilt copy, under a whitening that has not seen it, as on the line."""


def learn_critic(
    lesson: Lesson, scales: Scales, folds: Sequence[Fold]
) -> tuple[Critic, Floats] | None:
    """The critic, and each pack's suspicion map from a part of it that has not seen that pack.

    None where the flaws seldom show, as when nearly all the face is ignored.
    """
    packs = [(int(pack), fold) for fold in folds for pack in fold.packs]
    copies = min(_COPIES_A_PACK, round(_MOST_COPIES / len(packs)) or 1)
    quota = _MOST_TILES // len(packs)
    tiles = scales.spans[0]

    def samples(job: tuple[int, Fold]) -> tuple[Floats, Floats]:
        pack, fold = job
        random = np.random.default_rng(pack)
        clues = fold.clues(pack, None)
        features = clues.shape[1] // 2
        # Drawn by lot, in which a tile's chance goes with the fourth power of its distance.
        lots = random.exponential(size=tiles.stop) / ((clues[tiles, -1] + 1) ** 4 + 1e-9)
        odd = lots.argsort()[: min(quota, int(_ODD_SHARE * len(lots)))]
        flawed = []
        for donor in random.integers(len(packs), size=copies):
            flat, donated = (lesson.examples[own].flat for own in (pack, packs[donor][0]))
            spoilt, rims = spoil(flat, donated, random)
            changed = fold.clues(pack, spoilt)
            change = np.linalg.norm((changed - clues)[tiles, :features], axis=1)
            seen = random.permutation(np.flatnonzero(rims.ravel() & (change > _VISIBLE)))
            flawed.append(changed[scales.places[seen[: quota // copies]]])
        return clues[scales.places[odd]], np.concatenate(flawed)

    found = lesson.crew.map("planting flaws", samples, packs)
    if sum(len(flawed) > 0 for _, flawed in found) < len(packs) / 2:
        return None
    suspicions = np.zeros((len(lesson.examples), *lesson.watched.shape), np.float32)
    steps = int(np.clip(_STEPS_A_PACK * len(packs), *_STEPS))

    def without(number: int) -> Critic:
        fold = folds[number]
        others = [own for own, (_, its) in zip(found, packs, strict=True) if its is not fold]
        sound, flawed = map(np.concatenate, zip(*others, strict=True))
        critic = train(sound, flawed, steps, np.random.default_rng(number))
        for pack in fold.packs:
            suspicions[pack] = suspicion(critic, fold.clues(pack, None), scales) * lesson.watched
        return critic

    return averaged(lesson.crew.map("learning flaws", without, range(len(folds)))), suspicions
