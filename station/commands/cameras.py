"""packsight cameras"""

from pathlib import Path
from typing import Annotated

import typer

from acquisition.errors import AcquisitionError
from station.commands.terminal import JsonOption, print_json, print_table


def cameras(
    producer: Annotated[
        Path | None,
        typer.Option(help="A .cti file. By default, all those in GENICAM_GENTL64_PATH."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List the GenICam cameras, with the serial numbers and names that the settings take."""
    from dataclasses import asdict
    from itertools import groupby

    from acquisition.genicam.device import list_cameras
    from acquisition.genicam.producers import find_producers

    found = list_cameras(find_producers(producer))
    if not found:
        raise AcquisitionError(
            "no camera answers. Check power and cables, and that each GigE camera's address is in "
            "the subnet of its port."
        )
    if as_json:
        for listing in found:
            print_json(asdict(listing))
        return
    for file, listings in groupby(found, lambda listing: listing.producer):
        rows = (
            (c.serial, c.name, c.vendor, c.model, c.link, "free" if c.free else "busy")
            for c in listings
        )
        print(file)
        print_table(
            ("serial", "name", "vendor", "model", "link", "state"),
            ([cell or "-" for cell in row] for row in rows),
        )
