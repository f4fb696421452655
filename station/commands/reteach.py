"""packsight reteach: learn that some rejected packs were good."""

from pathlib import Path
from typing import Annotated

import typer

from station.commands.teach import print_lesson
from station.commands.terminal import progress
from station.errors import StationError
from station.wording import score


def reteach(
    station_yaml: Annotated[Path, typer.Argument(help="The station that rejected them.")],
    packs: Annotated[
        list[int], typer.Argument(min=1, max=2**62, help="Their numbers, from the log or the page.")
    ],
    recipe: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Teach this copy, and leave the live recipe alone."),
    ] = None,
    pictures: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="The recipe's teach pictures, if they have moved."),
    ] = None,
) -> None:
    """Add false rejects from the archive to the good packs, and teach again."""
    from station.recipes.reteaching import false_reject, teach_again
    from station.recipes.store import load_recipe, recipe_name
    from station.settings.station import read_station

    station = read_station(station_yaml)
    loaded = load_recipe(recipe or station.recipe)
    archived = [false_reject(station.data, recipe_name(station.recipe), pack) for pack in packs]
    source = pictures or loaded.taught_from
    if not source:
        raise StationError(
            f"{loaded.name} was not taught from a folder of pictures. Give one with --pictures"
        )
    with progress() as report:
        lesson, verdicts = teach_again(loaded, source, archived, report)
    print_lesson(lesson)
    for pack, verdict in zip(archived, verdicts, strict=True):
        place = f"{verdict.face} {verdict.region or verdict.reason}"
        fate = "passes" if verdict.passed else f"is still rejected, on {place}"
        print(f"Pack {pack.number} {fate}: score {score(pack.score)} -> {score(verdict.score)}")
