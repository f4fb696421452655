"""A report in the terminal."""

from collections import Counter
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from station.reports.report import Report
from station.reports.wording import NOT_EJECTED, clock, span_title
from station.wording import count, percent

_MOST_PERIODS = 31
_NUMBERS = {"packs", "rejected", "yield", "share", "times"}


def print_report(report: Report) -> None:
    console = Console(highlight=False)
    counts = report.counts
    console.print(_plain(span_title(report.span, report.shifts)), style="bold")
    console.print(
        f"{count(counts.packs)} packs: {count(counts.passed)} passed, {count(counts.rejected)} "
        f"rejected, yield {percent(counts.pass_share)}"
        if counts.packs
        else "No packs."
    )
    for delivery, packs in counts.not_ejected.items():
        warning = f"{count(packs)} rejected but possibly shipped: {NOT_EJECTED[delivery]}"
        console.print(warning, style="bold red")
    periods = [
        (
            clock(period.start_s, report.shifts) + f" {period.name}" * (report.by == "shift"),
            count(period.counts.packs),
            count(period.counts.rejected),
            percent(period.counts.pass_share),
        )
        for period in report.periods[-_MOST_PERIODS:]
    ]
    _print_table(console, (report.by, "packs", "rejected", "yield"), periods)
    if len(periods) < len(report.periods):
        console.print(f"The last {len(periods)} of {len(report.periods)}; --csv has them all.")
    causes = [
        (
            cause.name,
            count(cause.packs),
            percent(cause.share, 1),
            "(not inspected)" if cause.is_fault else cause.step,
        )
        for cause in report.causes
    ]
    _print_table(console, ("rejected for", "packs", "share", "process step"), causes)
    alarms = Counter(f"{alarm.code} {alarm.subject}" for alarm in report.alarms).most_common()
    _print_table(console, ("alarm", "times"), [(name, count(times)) for name, times in alarms])


def _print_table(console: Console, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    columns = (
        Column(name, justify="right" if name in _NUMBERS else "left", overflow="fold")
        for name in header
    )
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*map(_plain, row))
    if table.rows:
        console.print("", table)


def _plain(text: str) -> Text:
    """A name is neither Rich markup nor a command to the terminal."""
    return Text("".join(letter if letter.isprintable() else "?" for letter in text))
