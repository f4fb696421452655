"""What the steps of teaching one face share: its flat pictures, and the threads at work."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TypeVar

from inspection.arrays import Mask, Picture
from inspection.batch import Progress
from inspection.crispness import Original
from inspection.learning.limits import Aim

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Crew:
    face: str
    pool: Executor
    progress: Progress

    def map(self, step: str, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        results = []
        for result in self.pool.map(work, items):
            results.append(result)
            self.progress(f"{self.face}: {step}", len(results), len(items))
        return results


@dataclass(frozen=True)
class Example:
    """One teach pack's face."""

    flat: Picture
    look: int
    light: float
    vouched: bool
    original: Callable[[], Original]
    """Loads the camera's picture again, as a whole teach set of them would not fit in memory."""


@dataclass(frozen=True)
class Lesson:
    examples: Sequence[Example]
    looks: Picture
    watched: Mask
    aim: Aim
    crew: Crew
