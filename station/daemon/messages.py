"""What the loop and its children say to each other."""

from collections.abc import Mapping
from dataclasses import dataclass

from acquisition.frames import BeltReading
from station.records.entries import PackRecord
from station.settings.station import StationSettings
from station.tracking.events import Sighting


@dataclass(frozen=True, slots=True)
class Edition:
    """Settings that the watcher has read and found fit to run."""

    settings: StationSettings
    recipe: str
    version: str
    values: Mapping[str, str]
    """The recipe's settings by key, to tell what changed."""
    loosest_limit: float
    """The highest factor that is in force on a whole face."""
    pack_bytes: int
    pickled_recipe: bytes
    pickled_faces: Mapping[str, bytes]
    """The arguments of each face's inspector. The loop passes them on unopened."""


@dataclass(frozen=True, slots=True)
class Refused:
    """From the watcher: the saved settings cannot be used."""

    cause: str


@dataclass(frozen=True, slots=True)
class Use:
    """To a camera or the recorder: judge by these settings from now on."""

    edition: int
    pickled: bytes


@dataclass(frozen=True, slots=True)
class Opened:
    """From a camera or the outlets: all is set up."""


@dataclass(frozen=True, slots=True)
class JournalOpened:
    last_pack: int


@dataclass(frozen=True, slots=True)
class Start:
    epoch_s: float


@dataclass(frozen=True, slots=True)
class Pace:
    """To a camera: a frame that has waited longer than this would be late anyway, so shed it."""

    patience_s: float


@dataclass(frozen=True, slots=True)
class Shed:
    """To a camera: one of them is too far behind, so all drop the frames that came before this."""

    before_s: float


@dataclass(frozen=True, slots=True)
class Grabbed:
    """From a camera, after each wait for a frame."""

    started_s: float
    """Since when it has watched the belt without a break."""
    at_s: float
    """With a sighting, its frame's moment. Without, a moment at which no frame was waiting."""
    past_mm: float
    sighting: Sighting | None
    belt: BeltReading | None


@dataclass(frozen=True, slots=True)
class Reinspected:
    pack: int
    sighting: Sighting


@dataclass(frozen=True, slots=True)
class Keep:
    """To a camera: send this picture to the recorder."""

    pack: int
    picture_id: int


@dataclass(frozen=True, slots=True)
class Study:
    """To the recorder: name and archive a pack, whose pictures are on their way."""

    record: PackRecord
    faces: frozenset[str]


@dataclass(frozen=True, slots=True)
class Studied:
    pack: int
    defect: str | None


@dataclass(frozen=True, slots=True)
class Archived:
    """From the recorder: a pack's pictures are on the disk, unless there is an error."""

    error: str | None


@dataclass(frozen=True, slots=True)
class MatchBrand:
    """To the recorder: would another recipe pass the latest rejects?"""


@dataclass(frozen=True, slots=True)
class BrandMatched:
    recipe: str


@dataclass(frozen=True, slots=True)
class Written:
    """From the recorder: the last batch is in the journal, unless there is an error."""

    error: str | None
