"""How well a recipe does on packs whose classes are known."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from inspection.findings import DEFECT, GOOD
from station.evidence.rates import Estimate, Suggestion, auroc, share, suggest_limit
from station.recipes.checking import Checked
from station.recipes.store import Recipe


@dataclass(frozen=True, slots=True)
class TradeOff:
    """What one value of the top-level limit would do."""

    limit: float
    false_reject_rate: float
    catch_rate: float


@dataclass(frozen=True)
class Evaluation:
    """A figure is None where the packs, or the recipe, give it no meaning."""

    limit: float
    catch_rate: Estimate | None
    false_reject_rate: Estimate | None
    auroc: Estimate | None
    naming_accuracy: Estimate | None
    """Among the packs of taught defects that were rejected as defects."""
    confusion: dict[str, dict[str, int]]
    """True class to outcome to packs. An outcome is `good`, a defect's name or a fault."""
    missed: list[str]
    false_rejects: list[str]
    suggestion: Suggestion | None
    good_turns: list[float]
    """For each good pack, in rising order, the top-level limit below which it is rejected."""
    bad_turns: list[float]

    def trade_offs(self, limits: Sequence[float]) -> list[TradeOff]:
        """It needs both good and bad packs."""
        good, bad = (
            (1 - np.searchsorted(turns, limits, "right") / len(turns)).tolist()
            for turns in (self.good_turns, self.bad_turns)
        )
        return list(map(TradeOff, limits, good, bad))

    def curve(self) -> list[TradeOff]:
        """Every step, from the loosest limit to the strictest."""
        limits = {0.0, *self.good_turns, *self.bad_turns} - {math.inf}
        return self.trade_offs(sorted(limits, reverse=True))


def evaluate_checked(
    recipe: Recipe, classes: Mapping[str, Sequence[Checked]], wanted_false_reject_rate: float
) -> Evaluation:
    good = classes.get(GOOD, ())
    bad = [pack for name, packs in classes.items() if name != GOOD for pack in packs]
    missed = [pack.pack for pack in bad if pack.verdict.passed]
    false_rejects = [pack.pack for pack in good if not pack.verdict.passed]
    named = [
        pack.defect == name
        for name in (recipe.tree.classes if recipe.tree else ())
        for pack in classes.get(name, ())
        if pack.verdict.reason == DEFECT
    ]
    # A recipe that only names rejects everything, which is no achievement.
    if not recipe.model.faces:
        good, bad = [], []
    limit = recipe.settings.limit
    good_turns, bad_turns = (sorted(_turn(pack, limit) for pack in own) for own in (good, bad))
    return Evaluation(
        limit,
        share(len(bad) - len(missed), len(bad)),
        share(len(false_rejects), len(good)),
        auroc(good_turns, bad_turns),
        share(sum(named), len(named)),
        {
            name: dict(Counter(map(_outcome, packs)).most_common())
            for name, packs in classes.items()
        },
        missed,
        false_rejects,
        suggest_limit(good_turns, bad_turns, wanted_false_reject_rate),
        good_turns,
        bad_turns,
    )


def _turn(pack: Checked, limit: float) -> float:
    """A pack with a fault is rejected at any limit."""
    return math.inf if pack.faults or pack.verdict.score is None else pack.verdict.score * limit


def _outcome(pack: Checked) -> str:
    return GOOD if pack.verdict.passed else pack.defect or pack.verdict.reason
