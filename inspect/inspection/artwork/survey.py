"""One pass over the rated pictures, on every core, that keeps only their vectors."""

from dataclasses import dataclass

import numpy as np

from inspection.arrays import Floats, Indices, Picture
from inspection.artwork.baselines import THUMBNAIL_PX
from inspection.artwork.colour_features import ColourFeatures
from inspection.artwork.paper_features import COPIES, PaperFeatures, augmented
from inspection.artwork.ratings import Ratings
from inspection.artwork.sketch import Sketch, resized, sketch
from inspection.artwork.threads import libraries_on_one_thread
from inspection.batch import Progress, on_every_core

_VOCABULARY_PICTURES = 200


@dataclass(frozen=True)
class ColourView:
    features: ColourFeatures
    vectors: Floats


@dataclass(frozen=True)
class PaperView:
    """A row for each picture, then a row for each augmented copy."""

    features: PaperFeatures
    vectors: Floats
    thumbnails: Picture
    origins: Indices
    """For each row, the picture that it came from."""


def survey(
    ratings: Ratings, learn_from: Indices, colour: bool, copied: Indices | None, progress: Progress
) -> tuple[ColourView | None, PaperView | None]:
    """The vocabularies see only `learn_from`. `copied` is None where no paper's view is wanted."""
    count = len(ratings.pictures)
    sample = np.random.default_rng(0).permutation(learn_from)[:_VOCABULARY_PICTURES].tolist()

    def sketched(n: int) -> Sketch:
        return sketch(ratings.pictures[n]())

    with libraries_on_one_thread():
        sketches = list(on_every_core(sketched, sample, "Learning visual words", progress))
        ready = dict(zip(sample, sketches, strict=True))
        colour_view = _blank_colour_view(sketches, count) if colour else None
        paper_view = None if copied is None else _blank_paper_view(sketches, count, copied)

        def describe(n: int) -> None:
            seen = ready.get(n) or sketched(n)
            if colour_view:
                colour_view.vectors[n] = colour_view.features.describe(seen)
            if paper_view:
                _fill_paper_view(paper_view, n, seen)

        list(on_every_core(describe, range(count), "Describing pictures", progress))
    return colour_view, paper_view


def _blank_colour_view(sample: list[Sketch], count: int) -> ColourView:
    features = ColourFeatures.learn(sample)
    return ColourView(features, np.zeros((count, len(features.describe(sample[0]))), np.float32))


def _blank_paper_view(sample: list[Sketch], count: int, copied: Indices) -> PaperView:
    features = PaperFeatures.learn(sample)
    origins = np.concatenate([np.arange(count), copied.repeat(COPIES)])
    return PaperView(
        features,
        np.zeros((len(origins), len(features.keypoints.words)), np.float32),
        np.zeros((len(origins), THUMBNAIL_PX, THUMBNAIL_PX, 3), np.uint8),
        origins,
    )


def _fill_paper_view(view: PaperView, picture: int, seen: Sketch) -> None:
    rows = np.flatnonzero(view.origins == picture)
    copies = augmented(seen.picture, picture) if len(rows) > 1 else []
    for row, version in zip(rows, [seen, *map(sketch, copies)], strict=True):
        view.vectors[row] = view.features.describe(version)
        view.thumbnails[row] = resized(version.picture, THUMBNAIL_PX, THUMBNAIL_PX)
