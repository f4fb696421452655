"""The ratings CSV, checked and turned into pictures, designs and scales."""

import hashlib
import re
from functools import partial
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from acquisition.errors import AcquisitionError
from acquisition.frames import Picture
from acquisition.pictures import MOST_FILE_BYTES, read_design
from inspection.arrays import Indices
from inspection.artwork.ratings import UNRATED, Ratings, Scale
from inspection.artwork.sketch import ENOUGH_PIXELS
from station.artwork.scales import read_scale
from station.artwork.sheet import Sheet, read_sheet, same
from station.errors import StationError

MOST_PICTURES = 8000
MOST_GRADES_IN_ALL = 2000
NOT_SCALES = re.compile(
    r"picture|design|timestamp|(respondent|rater)([ _]?id)?|(comment|note|remark)s?"
)

_MOST_ROWS_NAMED = 5


def read_ratings(path: Path, encoding: str) -> tuple[Ratings, list[str]]:
    """The ratings, and notes on whatever in the file will not be learnt from."""
    sheet = read_sheet(path, encoding)
    columns = {same(name): cells for name, cells in sheet.columns.items()}
    files, pictures = _pictures(sheet, columns["picture"])
    designs = _designs(files, pictures, columns.get("design", ()))
    notes = [f"Column {number} has no heading, and is left out." for number in sheet.unnamed]
    if not any(columns.get("design", ())):
        notes.append(
            "Each picture counts as a design. If several show one design, say so in a `design` "
            "column, or kappa measures recognising designs and not judging new ones."
        )
    scales = []
    for name in sheet.columns:
        if NOT_SCALES.fullmatch(same(name)):
            continue
        scale = read_scale(sheet, name, pictures)
        if len(scale.grades) < 2:
            notes.append(f"{name} is left out: it has fewer than two different grades.")
        else:
            scales.append(scale)
            notes += _weaknesses(scale, designs)
    if not scales:
        raise StationError(f"{path} has no scale on which two pictures got different grades")
    if sum(len(scale.grades) for scale in scales) > MOST_GRADES_IN_ALL:
        raise StationError(f"{path}: the scales have more than {MOST_GRADES_IN_ALL} grades in all")
    _, first_rows = np.unique(pictures, return_index=True)
    loaders = [partial(_read, sheet, *pair) for pair in zip(first_rows, files, strict=True)]
    return Ratings(loaders, designs, scales), notes


def _pictures(sheet: Sheet, cells: tuple[str, ...]) -> tuple[list[Path], Indices]:
    """The files in the order of their paths, and each row's place among them."""
    names = dict.fromkeys(cells)
    if len(names) > MOST_PICTURES:
        raise StationError(f"{sheet.path} names more than {MOST_PICTURES} pictures")
    paths = {name: sheet.path.parent / name.replace("\\", "/") for name in names}
    if missing := [name for name, path in paths.items() if not (name and _is_file(path))]:
        first, *rest = missing
        problem = f"there is no picture {str(paths[first])!r}" if first else "no picture is named"
        if rest:
            rows = ", ".join(str(sheet.rows[cells.index(n)]) for n in rest[:_MOST_ROWS_NAMED])
            problem += f". {len(rest)} more missing, from row {rows}"
        raise sheet.error(cells.index(first), problem)
    resolved = {name: path.resolve() for name, path in paths.items()}
    places = {file: n for n, file in enumerate(sorted(set(resolved.values())))}
    place_of = {name: places[file] for name, file in resolved.items()}
    return list(places), np.array([place_of[cell] for cell in cells])


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a cell too long to be a name
        return False


def _designs(files: list[Path], pictures: Indices, cells: tuple[str, ...]) -> Indices:
    """Pictures are of one design if they share its name, or are copies of one file."""
    ties: list[tuple[int, str | bytes]] = list(enumerate(map(_digest, files)))
    ties += [(n, same(cell)) for n, cell in set(zip(pictures, cells, strict=False)) if cell]
    first: dict[str | bytes, int] = {}
    links = np.array([(n, first.setdefault(shared, n)) for n, shared in ties])
    graph = coo_array((np.ones(len(links)), links.T), shape=(len(files), len(files)))
    return np.asarray(connected_components(graph, directed=False)[1], np.intp)


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.sha256(file.read(min(path.stat().st_size, MOST_FILE_BYTES))).digest()


def _weaknesses(scale: Scale, designs: Indices) -> list[str]:
    notes = []
    if unrated := int((scale.given == UNRATED).sum()):
        notes.append(f"{scale.name}: no answer, or a tie, for {unrated} of the pictures.")
    lone = [g for n, g in enumerate(scale.grades) if len(set(designs[scale.given == n])) == 1]
    if lone:
        named = ", ".join(lone[:_MOST_ROWS_NAMED]) + ", ..." * (len(lone) > _MOST_ROWS_NAMED)
        notes.append(f"{scale.name}: these grades rest on one design each: {named}")
    return notes


def _read(sheet: Sheet, place: int, file: Path) -> Picture:
    try:
        return read_design(file, ENOUGH_PIXELS)
    except AcquisitionError as error:
        raise sheet.error(place, str(error)) from error
