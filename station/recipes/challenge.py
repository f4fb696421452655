"""The known packs kept with a recipe, which every version of it must still judge rightly."""

import os
from dataclasses import dataclass
from pathlib import Path

from acquisition.pictures import SUFFIXES, PackFiles, find_packs
from inspection.batch import Progress, no_progress
from inspection.findings import GOOD, NO_PACK
from station.errors import StationError
from station.recipes.checking import check_packs
from station.recipes.examiner import Examiner
from station.recipes.store import CHALLENGE_FOLDER, Recipe
from station.wording import first_few


@dataclass(frozen=True, slots=True)
class Challenge:
    """A challenge set of which no bad pack passed."""

    bad_packs: int = 0
    good_packs: int = 0
    warnings: tuple[str, ...] = ()
    """Good packs that were rejected, and packs that prove nothing."""


def run_challenge(recipe: Recipe, progress: Progress = no_progress) -> Challenge:
    """Raises StationError, naming the known bad packs that the recipe would pass."""
    folder = recipe.folder / CHALLENGE_FOLDER
    packs = _packs(folder)
    if not packs:
        return Challenge()
    good_packs, escaped, warnings = 0, [], []
    for checked in check_packs(Examiner(recipe), packs, progress, naming=False):
        path, verdict = Path(checked.pack).relative_to(folder), checked.verdict
        is_good = len(path.parts) > 1 and path.parts[0].lower() == GOOD
        good_packs += is_good
        # An empty belt is a fair challenge. A lost or spoilt picture is rejected by any recipe.
        if faults := [f"{face} {code}" for face, code in checked.faults.items() if code != NO_PACK]:
            warnings.append(f"challenge pack {path} proves nothing: {', '.join(faults)}")
        elif is_good and not verdict.passed:
            warnings.append(f"challenge pack {path} is known to be good, but is rejected")
        elif verdict.passed and not is_good:
            escaped.append(f"{path} (score {verdict.score:.2f})")
    if escaped:
        raise StationError(
            f"known bad packs in {folder} would pass: {first_few(escaped)}. "
            "Keep the limits stricter, or take out any pack that is not bad after all"
        )
    return Challenge(len(packs) - good_packs, good_packs, tuple(warnings))


def _packs(folder: Path) -> list[PackFiles]:
    names = (name for _, _, files in os.walk(folder, followlinks=True) for name in files)
    return find_packs([folder]) if any(name.lower().endswith(SUFFIXES) for name in names) else []
