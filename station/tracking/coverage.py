"""Which stretches of the belt the cameras really watched.

The station learns of a pack only from its frames. A stretch that went by while the cameras were
down or behind may hold packs that nobody saw, so it must be swept. So is a stretch that even one
camera has given up: no pack on it can pass, so nothing is gained by trusting the others.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

# One camera can miss a trigger and never know, so it takes two to say that a stretch is empty.
_WITNESSES = 2


@dataclass(slots=True)
class _Watch:
    face: str
    since_mm: float
    until_mm: float


class Coverage:
    """Positions are origins: where the belt stood when a point of it passed the trigger."""

    def __init__(self, cameras: int) -> None:
        self._cameras = cameras
        self._witnesses = min(_WITNESSES, cameras)
        self._watches: list[_Watch] = []
        self._current: dict[str, _Watch] = {}
        self._accounted_mm = math.inf

    def restart(self, from_mm: float) -> None:
        """Forget everything. Nothing from here on has been watched yet."""
        self._watches.clear()
        self._current.clear()
        self._accounted_mm = from_mm

    def extend(self, face: str, since_mm: float, until_mm: float) -> None:
        """A camera has delivered all it saw up to `until_mm`. A new watch begins at `since_mm`."""
        if face not in self._current:
            self._current[face] = _Watch(face, since_mm, since_mm)
            self._watches.append(self._current[face])
        self._current[face].until_mm = max(self._current[face].until_mm, until_mm)

    def cut(self, at_mm: float) -> None:
        """Nothing beyond here counts as watched."""
        if self._accounted_mm < math.inf:
            self._accounted_mm = min(self._accounted_mm, at_mm)
        for watch in self._watches:
            watch.until_mm = min(watch.until_mm, at_mm)

    def interrupt(self, face: str) -> None:
        self._current.pop(face, None)

    def is_behind(self, face: str, origin_mm: float) -> bool:
        """Whether a running camera may yet deliver a frame of this place."""
        watch = self._current.get(face)
        return watch is not None and watch.since_mm <= origin_mm and watch.until_mm < origin_mm

    def has_passed(self, face: str, origin_mm: float) -> bool:
        """Whether a running camera watched this place, and has no more to say of it."""
        watch = self._current.get(face)
        return watch is not None and watch.since_mm <= origin_mm <= watch.until_mm

    def is_accounted(self, origin_mm: float) -> bool:
        return self._accounted_mm >= origin_mm

    def unwatched(
        self, up_to_mm: float, step_mm: float, lag_mm: float
    ) -> Iterator[tuple[float, float]]:
        """The stretches before `up_to_mm` that too few cameras watched, each given once.

        A running camera has given up a place once it is more than `lag_mm` behind it.
        """
        while (start := self._accounted_mm) < up_to_mm:
            watches = sorted(self._watches, key=lambda watch: watch.until_mm)
            reach = {watch.face: watch.until_mm for watch in watches if watch.since_mm <= start}
            reaches_mm = sorted(reach.values())
            if len(reach) == self._cameras and start < (
                watched_mm := min(reaches_mm[-self._witnesses], reaches_mm[0] + lag_mm)
            ):
                self._accounted_mm = watched_mm
            else:
                beginnings = (w.since_mm for w in self._watches if w.since_mm > start)
                self._accounted_mm = min([up_to_mm + step_mm, *beginnings])
                yield start, self._accounted_mm
            self._watches = [
                watch
                for watch in self._watches
                if watch.until_mm > self._accounted_mm or self._current.get(watch.face) is watch
            ]
