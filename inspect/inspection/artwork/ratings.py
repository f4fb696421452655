"""Rated pictures, and how they are dealt into folds without splitting a design."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from inspection.arrays import Doubles, Indices, Picture

UNRATED = -1
FOLDS = 5
_MOST_FOR_CHOOSING = 1500


@dataclass(frozen=True)
class Scale:
    name: str
    grades: tuple[str, ...]
    given: Indices
    """For each picture, its grade's place in `grades`, or UNRATED."""
    means: Doubles | None
    """For each picture, the mean rating before rounding. None where the grades are names."""

    def rated(self, among: Indices) -> Indices:
        return np.asarray(among[self.given[among] != UNRATED])


@dataclass(frozen=True)
class Ratings:
    pictures: Sequence[Callable[[], Picture]]
    designs: Indices
    """For each picture, a number that it shares with the other pictures of its design."""
    scales: Sequence[Scale]


def deal(designs: Indices, given: Indices) -> Indices:
    """A fold for each picture. Designs are dealt whole and in order of grade, for even folds."""
    _, first, design = np.unique(designs, return_index=True, return_inverse=True)
    order = np.lexsort((np.random.default_rng(0).random(len(first)), given[first]))
    return (order.argsort() % FOLDS)[design]


def split_60_40(ratings: Ratings) -> tuple[Indices, Indices]:
    """The pictures to learn from, and those held out."""
    held_out = deal(ratings.designs, ratings.scales[0].given) % 2 == 1
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)


def for_choosing(pictures: Indices) -> Indices:
    """Enough pictures to choose settings by. K-fold on more costs their number cubed."""
    return np.sort(np.random.default_rng(0).permutation(pictures)[:_MOST_FOR_CHOOSING])
