"""What the commands share on the terminal: results on standard output, the rest on error."""

import json
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

import typer

from inspection.batch import Progress

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON alone on standard output.")]

_SECONDS_BETWEEN_LINES = 5.0


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Names in the first column and figures in the others, never wrapped or read as markup."""
    from rich.console import Console
    from rich.table import Column, Table

    figures = (Column(title, justify="right") for title in header[1:])
    table = Table(header[0], *figures, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False, width=1000).print(table, "")


@contextmanager
def progress() -> Iterator[Progress]:
    """A bar on a terminal; a line every few seconds in a pipe or a log."""
    if not sys.stderr.isatty():
        last_s = time.monotonic()

        def print_line(stage: str, done: int, total: int) -> None:
            nonlocal last_s
            if time.monotonic() - last_s >= _SECONDS_BETWEEN_LINES:
                last_s = time.monotonic()
                note(f"{stage}: {done} of {total}")

        yield print_line
        return

    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bar

    with Bar(
        console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=escape(stage), completed=done, total=total
        )
