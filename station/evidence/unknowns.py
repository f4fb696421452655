"""Sorting the rejects that nobody has named into folders of like ones."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from acquisition.frames import Picture
from acquisition.pictures import write_picture
from inspection.arrays import Floats
from inspection.batch import Progress, on_every_core
from inspection.findings import UNKNOWN
from inspection.naming.likeness import group
from station.recipes.checking import read_pack
from station.recipes.examiner import Examiner
from station.records.archive_index import ArchivedPack

_SHEET_COLUMNS = 3
_SHEET_PACKS = 9
_CELL_PX = (480, 300)


def group_unknowns(
    examiner: Examiner, packs: Sequence[ArchivedPack], progress: Progress
) -> list[list[ArchivedPack]]:
    """Largest group first. Packs that the recipe has since learnt to name or pass are left out."""
    recipe = examiner.recipe

    def describe(pack: ArchivedPack) -> Floats | None:
        pictures, _ = read_pack(pack.faces, recipe.faces)
        if len(pictures) < len(recipe.faces) or examiner.judge(pictures)[0].passed:
            return None
        vector = examiner.describe(pictures)
        return None if recipe.tree and recipe.tree.name(vector) != UNKNOWN else vector

    described = zip(packs, on_every_core(describe, packs, "comparing", progress), strict=True)
    kept = [(pack, vector) for pack, vector in described if vector is not None]
    return [[kept[index][0] for index in like] for like in group([vector for _, vector in kept])]


def write_group(examiner: Examiner, packs: Sequence[ArchivedPack], folder: Path) -> None:
    """The folder is ready to be a class. Beside it goes a sheet of the first packs' worst faces."""
    folder.mkdir(parents=True)
    for pack in packs:
        for picture in pack.faces.values():
            shutil.copy2(picture, folder)
    cells = [_worst_face(examiner, pack) for pack in packs[:_SHEET_PACKS]]
    cells += [np.zeros_like(cells[0])] * (-len(cells) % _SHEET_COLUMNS)
    rows = [
        np.hstack(cells[at : at + _SHEET_COLUMNS]) for at in range(0, len(cells), _SHEET_COLUMNS)
    ]
    write_picture(folder.with_suffix(".jpg"), np.vstack(rows))


def _worst_face(examiner: Examiner, pack: ArchivedPack) -> Picture:
    pictures, _ = read_pack(pack.faces, examiner.recipe.faces)
    face = examiner.judge(pictures)[0].face
    width, height = _CELL_PX
    cell = np.zeros((height, width, 3), np.uint8)
    if face in pictures:
        drawn = examiner.heat_maps({face: pictures[face]})[face]
        scale = min(width / drawn.shape[1], height / drawn.shape[0])
        small = cv2.resize(drawn, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        cell[: small.shape[0], : small.shape[1]] = small
    label = f"pack {pack.number}, {face}"
    cv2.rectangle(cell, (0, height - 22), (width, height), (0, 0, 0), cv2.FILLED)
    cv2.putText(cell, label, (6, height - 6), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255))
    return cell
