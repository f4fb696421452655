"""Learn every scale: measure on a 60/40 split by design, then learn again from all the pictures."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np

from inspection.arrays import Indices
from inspection.artwork.agreement import Agreement, agreement, kappa
from inspection.artwork.baselines import back_propagation, small_cnn
from inspection.artwork.colour_features import ColourFeatures
from inspection.artwork.least_squares_svm import LeastSquaresSvm
from inspection.artwork.model import ArtworkModel
from inspection.artwork.paper_features import PaperFeatures
from inspection.artwork.paper_svm import PaperSvm, SvmSettings
from inspection.artwork.ratings import FOLDS, Ratings, Scale, split_60_40
from inspection.artwork.survey import PaperView, survey
from inspection.batch import Progress

FEWEST_DESIGNS = FOLDS
"""With fewer, a scale is learnt but not measured."""

_MOST_PICTURES_TO_AUGMENT = 1000


@dataclass(frozen=True)
class ScaleReport:
    scale: str
    settings: str
    """What K-fold chose for the model that is kept."""
    held_out: int
    agreement: Agreement | None
    """On the held-out pictures. None where too few designs were rated to hold any out."""
    baselines: Mapping[str, float]
    """The kappas of sigmoid_svm, back_propagation and cnn on the same pictures, if they ran."""


@dataclass(frozen=True)
class Trained:
    model: ArtworkModel
    reports: list[ScaleReport]


def train(ratings: Ratings, method: str, baselines: bool, progress: Progress) -> Trained:
    everything = np.arange(len(ratings.pictures))
    learn_from, held_out = split_60_40(ratings)
    measurable = [s for s in ratings.scales if _measurable(s, ratings, learn_from, held_out)]
    if not measurable:
        learn_from, baselines = everything, False
    copied = everything if method == "paper" else learn_from if baselines else None
    if copied is not None and len(everything) > _MOST_PICTURES_TO_AUGMENT:
        copied = copied[:0]
    colour, paper = survey(ratings, learn_from, method == "default", copied, progress)

    features: ColourFeatures | PaperFeatures
    svm: LeastSquaresSvm | PaperSvm
    if colour:
        features = colour.features
        svm = LeastSquaresSvm(colour.vectors, features.print_size, ratings.designs)
    else:
        assert paper
        features, svm = paper.features, PaperSvm(paper.vectors, paper.origins, ratings.designs)
    others = {}
    if paper and baselines:
        others = _baselines(paper, measurable, ratings.designs, learn_from, held_out, progress)

    graders, reports = {}, []
    for done, scale in enumerate(ratings.scales):
        progress("Fitting scales", done, len(ratings.scales))
        tested, agreed = held_out[:0], None
        if any(scale is other for other in measurable):
            tested = scale.rated(held_out)
            trial, _ = svm.fit(scale, scale.rated(learn_from))
            predicted = trial.scores(svm.vectors[tested]).argmax(axis=1)
            agreed = agreement(scale.given[tested], predicted, ratings.designs[tested])
        graders[scale.name], settings = svm.fit(scale, scale.rated(everything))
        beside = others.get(scale.name, {})
        reports.append(ScaleReport(scale.name, settings, len(tested), agreed, beside))
    unproven = frozenset(r.scale for r in reports if not (r.agreement and r.agreement.beats_chance))
    return Trained(ArtworkModel(method, features, graders, unproven), reports)


def _measurable(scale: Scale, ratings: Ratings, learn_from: Indices, held_out: Indices) -> bool:
    sides = [len(np.unique(ratings.designs[scale.rated(side)])) for side in (learn_from, held_out)]
    return min(sides) >= 2 and sum(sides) >= FEWEST_DESIGNS


def _baselines(
    view: PaperView,
    scales: list[Scale],
    designs: Indices,
    learn_from: Indices,
    held_out: Indices,
    progress: Progress,
) -> dict[str, dict[str, float]]:
    svm = PaperSvm(view.vectors, view.origins, designs)
    rows = np.flatnonzero(np.isin(view.origins, learn_from))
    by_cnn = None
    if find_spec("torch"):
        progress("Training the baselines", 0, len(scales) + 1)
        given = np.column_stack([scale.given[view.origins[rows]] for scale in scales])
        by_cnn = small_cnn(view.thumbnails[rows], given, view.thumbnails[held_out])
    kappas = {}
    for column, scale in enumerate(scales):
        progress("Training the baselines", column + 1, len(scales) + 1)
        taught, tested = scale.rated(learn_from), scale.rated(held_out)
        rated = rows[np.isin(view.origins[rows], taught)]
        sigmoid = svm.fit_with(scale, taught, SvmSettings())
        predictions = {
            "sigmoid_svm": sigmoid.scores(view.vectors[tested]).argmax(axis=1),
            "back_propagation": back_propagation(
                view.vectors[rated], scale.given[view.origins[rated]], view.vectors[tested]
            ),
        }
        if by_cnn is not None:
            predictions["cnn"] = by_cnn[np.isin(held_out, tested), column]
        kappas[scale.name] = {n: kappa(scale.given[tested], p) for n, p in predictions.items()}
    return kappas
