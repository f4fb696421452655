"""The recipe as it was before each of its latest teachings."""

import shutil
from datetime import datetime
from pathlib import Path

from station.recipes.store import MODEL_FILE, SETTINGS_FILE

PREVIOUS_FOLDER = "previous"
MOST_KEPT = 10

_STAMPED = "????-??-??_??????_???".replace("?", "[0-9]")


def keep_previous(folder: Path) -> Path:
    """Copy the recipe aside. The oldest copies go, but none that was renamed or added to."""
    earlier = sorted((folder / PREVIOUS_FOLDER).glob(_STAMPED), reverse=True)
    previous = folder / PREVIOUS_FOLDER / datetime.now().strftime("%Y-%m-%d_%H%M%S_%f")[:-3]
    previous.mkdir(parents=True)
    for name in (SETTINGS_FILE, MODEL_FILE):
        shutil.copy2(folder / name, previous)
    for old in earlier[MOST_KEPT - 1 :]:
        if {path.name for path in old.iterdir()} <= {SETTINGS_FILE, MODEL_FILE}:
            shutil.rmtree(old)
    return previous
