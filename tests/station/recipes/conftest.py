import shutil

import pytest

from inspection.batch import no_progress
from station.recipes.teaching import teach_from_files
from tests.station.recipes.brand import DEFECTS, save_class, teach_packs


@pytest.fixture(scope="session")
def taught_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    save_class(folder / "pictures" / "good", teach_packs(40))
    for defect in DEFECTS:
        save_class(folder / "pictures" / defect, teach_packs(12, defect))
    teach_from_files(folder / "pictures", folder / "heron", "default", no_progress)
    return folder


@pytest.fixture
def recipe(taught_once, tmp_path):
    """A recipe's folder that the test may change."""
    return shutil.copytree(taught_once / "heron", tmp_path / "recipes" / "heron")


@pytest.fixture
def pictures(taught_once, tmp_path):
    """The pictures that it was taught from, which the test may change."""
    return shutil.copytree(taught_once / "pictures", tmp_path / "pictures")
