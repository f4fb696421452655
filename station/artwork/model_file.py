"""The artwork model on disk: one versioned archive of arrays, like a recipe's."""

import zipfile
from pathlib import Path
from tempfile import TemporaryFile

from inspection.artwork.model import ArtworkModel
from station.errors import StationError
from station.recipes.model_file import read_parts, write_parts

_PART = "artwork"


def require_room(path: Path) -> None:
    """Find out before the training, and never write over what is not an artwork model."""
    if path.exists() and not _holds_a_model(path):
        raise StationError(
            f"{path} exists and is no artwork model. Name another file for the model"
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=path.parent).close()


def save_model(path: Path, model: ArtworkModel) -> None:
    write_parts(path, {_PART: model.to_arrays()})


def load_model(path: Path) -> ArtworkModel:
    if not _holds_a_model(path):
        cause = "is not a whole artwork model" if path.exists() else "does not exist"
        raise StationError(f"{path} {cause}. Give the file that `artwork train` wrote")
    parts, _ = read_parts(path)
    return ArtworkModel.from_arrays(parts[_PART])


def _holds_a_model(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.startswith(f"{_PART}/") for name in archive.namelist())
    except (zipfile.BadZipFile, FileNotFoundError, IsADirectoryError):
        return False
