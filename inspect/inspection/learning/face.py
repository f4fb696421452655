"""Teaching one face, from its pictures to its model."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from inspection.arrays import Floats, Mask, Picture
from inspection.batch import per_thread
from inspection.crispness import Original
from inspection.errors import InspectionError
from inspection.findings import EDGES, OUTLINE, PICTURE_FAULTS, SURFACE
from inspection.flattening import Flat, Flattener
from inspection.inspector import FaceInspector
from inspection.learning import survey
from inspection.learning.lesson import Crew, Example, Lesson
from inspection.learning.limits import aim_for
from inspection.learning.looks import learn_looks
from inspection.learning.marks import learn_marks
from inspection.learning.outline import learn_outline, with_tolerances
from inspection.learning.paper import learn_whole_face
from inspection.learning.ranks import evenly
from inspection.learning.review import review
from inspection.learning.tiles import TileLearner
from inspection.looks import LookFinder
from inspection.marks import clearness
from inspection.model import TILE_PX, FaceModel, Marks, Method, Outline, Tiles
from inspection.outline import outline_scores
from inspection.recipe_settings import FaceSettings, RecipeSettings
from inspection.regions import watched_tiles

FEWEST_PACKS = 10
_SURVEYED_PACKS = 24
_MOST_LEARNT_PACKS = 400
_MOST_LEARNT_PIXELS = 50_000_000
"""Bounds the memory. Packs beyond these are only checked, as more would teach nothing new."""

_WHY = {
    SURFACE: "it looks defective, or does not line up with the others",
    OUTLINE: "its size or shape differs from the others'",
    EDGES: "an edge looks lifted",
}

Loader = Callable[[], Picture]


class FaceTeacher:
    """After `teach`, `suspects` says why each pack was left out, and `notes` what else to know."""

    def __init__(
        self,
        loaders: Mapping[str, Loader],
        vouched: Collection[str],
        settings: FaceSettings,
        crew: Crew,
    ) -> None:
        self._loaders = loaders
        self._vouched = vouched
        self._settings = settings
        self._crew = crew
        self.suspects: dict[str, str] = {}
        self.notes: list[str] = []

    def teach(self, method: Method, faces: int) -> FaceModel:
        face = self._crew.face
        frame, pictures = survey.common_frame(face, self._glimpses())
        exposure = survey.learn_exposure(face, pictures)
        outline = learn_outline(pictures)
        pattern = None if outline else survey.learn_pattern(pictures)
        flattener = per_thread(lambda: Flattener(frame, exposure, outline, pattern))
        width, height = flattener().size
        most = min(_MOST_LEARNT_PACKS, _MOST_LEARNT_PIXELS // (width * height))
        chosen = {*evenly(list(self._loaders), most), *self._vouched}
        flats = self._flats([name for name in self._loaders if name in chosen], flattener)
        if outline:
            outline = self._settled(outline, flats)
        names = self._enough([name for name in flats if name not in self.suspects], len(flats))

        looks = learn_looks([flats[name].picture for name in names])
        finder = LookFinder(looks)
        examples = [self._example(name, flats[name], finder) for name in names]
        grid = height // TILE_PX, width // TILE_PX
        watched = watched_tiles(self._settings, grid, box=outline is not None)
        lesson = Lesson(examples, looks, watched, aim_for(bool(outline), faces), self._crew)
        tiles = marks = whole_face = None
        if method == "paper":
            whole_face, scores = learn_whole_face(lesson)
        else:
            tiles, marks, scores = _learn_screen(lesson, box=outline is not None)
        passed = (scores <= 1) | [example.vouched for example in examples]
        self.suspects |= {names[i]: _WHY[SURFACE] for i in np.flatnonzero(~passed)}
        held_out = scores[passed]
        model = FaceModel(
            frame, exposure, outline, pattern, looks, tiles, marks, whole_face, held_out
        )
        self.notes = review(model, lesson, names)
        rest = self._check(model, [name for name in self._loaders if name not in chosen])
        return replace(model, held_out=np.concatenate([held_out, rest]))

    def _load(self, name: str) -> Picture | None:
        try:
            return self._loaders[name]()
        # The loader is the caller's, and so are its errors. One bad file must not stop the lesson.
        except Exception as error:
            self.suspects[name] = str(error)
            return None

    def _enough(self, usable: list[str], tried: int) -> list[str]:
        if len(usable) < max(FEWEST_PACKS, tried / 2):
            name, why = next(iter(self.suspects.items()))
            raise InspectionError(
                f"Only {len(usable)} of {tried} {self._crew.face} pictures can be taught from. "
                f"For one, {name}: {why}"
            )
        return usable

    def _glimpses(self) -> list[survey.Glimpse]:
        def glimpse(name: str) -> survey.Glimpse | None:
            return None if (picture := self._load(name)) is None else survey.glimpse(picture)

        names = evenly(list(self._loaders), _SURVEYED_PACKS)
        glimpses = self._crew.map("first look", glimpse, names)
        self._enough([name for name in names if name not in self.suspects], len(names))
        return [own for own in glimpses if own]

    def _flats(self, names: Sequence[str], flattener: Callable[[], Flattener]) -> dict[str, Flat]:
        def flatten(name: str) -> Flat | None:
            if (picture := self._load(name)) is None:
                return None
            flat = flattener().flatten(picture)
            if isinstance(flat, str):
                self.suspects[name] = PICTURE_FAULTS[flat]
                return None
            unloaded = replace(flat.original, picture=np.empty(0, np.uint8))
            return replace(flat, picture=flat.picture.copy(), original=unloaded)

        found = zip(names, self._crew.map("lining up", flatten, names), strict=True)
        flats = {name: flat for name, flat in found if flat}
        self._enough(list(flats), len(names))
        return flats

    def _example(self, name: str, flat: Flat, finder: LookFinder) -> Example:
        def original() -> Original:
            return replace(flat.original, picture=self._loaders[name]())

        return Example(flat.picture, *finder.find(flat.picture), name in self._vouched, original)

    def _settled(self, outline: Outline, flats: Mapping[str, Flat]) -> Outline:
        """The outline with tolerances from every pack. Those outside them become suspects."""
        boxes = {name: flat.box for name, flat in flats.items() if flat.box}
        vouched = [box for name, box in boxes.items() if name in self._vouched]
        outline = with_tolerances(outline, list(boxes.values()), vouched)
        for name, box in boxes.items():
            self._suspect(name, outline_scores(box, outline))
        return outline

    def _suspect(self, name: str, scores: Mapping[str, float]) -> None:
        worst = max(scores, key=scores.__getitem__)
        if scores[worst] > 1:
            self.suspects[name] = _WHY[worst]

    def _check(self, model: FaceModel, names: Sequence[str]) -> Floats:
        """The surface scores of packs that the model was not learnt from."""
        face = self._crew.face
        unscaled = RecipeSettings.model_validate(
            {"faces": {face: {"ignore": self._settings.ignore}}}
        )
        inspector = per_thread(lambda: FaceInspector(face, model, unscaled))

        def score(name: str) -> float | None:
            if (picture := self._load(name)) is None:
                return None
            finding = inspector().inspect(picture)
            if finding.fault:
                self.suspects[name] = PICTURE_FAULTS[finding.fault]
                return None
            self._suspect(name, {check: own.distance for check, own in finding.regions.items()})
            return None if name in self.suspects else finding.regions[SURFACE].distance

        scores = self._crew.map("checking the rest", score, names)
        return np.array([own for own in scores if own is not None], np.float32)


def _learn_screen(lesson: Lesson, box: bool) -> tuple[Tiles, Marks | None, Floats]:
    """The default screen, and each example's score."""
    marks, clear, mark_scores = None, None, np.zeros(len(lesson.examples), np.float32)
    if box:
        marks, found = learn_marks(lesson)
        mark_scores = (found / marks.limits * lesson.watched).max(axis=(1, 2, 3))
        clear = np.array([clearness(own) for own in found])
    sound: Mask = mark_scores <= 1
    tiles, tile_scores = TileLearner(lesson, clear).learn(sound)
    return tiles, marks, np.fmax(tile_scores, mark_scores)
