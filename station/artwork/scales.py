"""One column of ratings, turned into one grade a picture."""

import re
from collections import Counter

import numpy as np

from inspection.arrays import Indices
from inspection.artwork.ratings import UNRATED, Scale
from station.artwork.sheet import Sheet, same
from station.errors import StationError

MOST_GRADES = 200

_LONGEST_GRADE = 100
_NUMBER = re.compile(r"[+-]?(\d{1,15}([.,]\d*)?|[.,]\d+)(e[+-]?0*\d)?")
_NO_ANSWER = re.compile(r"#?n/a|n\.a\.|nan?|null|\\n|[-\u2013\u2014?.]+|#[\w/]+[!?]")
_LARGEST_LIKERT = 10


def read_scale(sheet: Sheet, name: str, pictures: Indices) -> Scale:
    """`pictures` holds the picture of each row. An empty cell is a question left unanswered."""
    cells = sheet.columns[name]
    counts = Counter(filter(None, cells))
    numbers = {cell: number for cell in counts if (number := _number(cell)) is not None}
    numeric = 2 * sum(counts[cell] for cell in numbers) >= counts.total() > 0
    for cell in counts:
        if problem := _problem(cell, numeric and cell not in numbers):
            raise sheet.error(cells.index(cell), f"{name} is {cell[:40]!r}, {problem}")
    if numeric and (slip := _slip(numbers, counts)):
        raise sheet.error(
            cells.index(slip),
            f"{name} is {slip!r}, far from the other ratings. Correct it, or leave the cell empty",
        )
    scale = _averaged(name, cells, numbers, pictures) if numeric else _voted(name, cells, pictures)
    if len(scale.grades) > MOST_GRADES:
        raise StationError(
            f"{sheet.path}: the column {name} has {len(scale.grades)} different grades, and a "
            f"scale may have {MOST_GRADES}. Remove the column if it is no scale"
        )
    return scale


def _number(cell: str) -> float | None:
    text = same(cell).replace("\u2212", "-").removeprefix("'")
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _problem(cell: str, stray: bool) -> str | None:
    if _NO_ANSWER.fullmatch(same(cell)):
        return "which is no grade. Leave the cell empty where there was no answer"
    if stray:
        return "but the column holds numbers. Correct it, or leave the cell empty"
    if len(cell) > _LONGEST_GRADE or not same(cell).isprintable():
        return f"but a grade is at most {_LONGEST_GRADE} printable characters"
    return None


def _slip(numbers: dict[str, float], counts: Counter[str]) -> str | None:
    """A 44 or a -99 among Likert answers, which would otherwise vanish into an average."""
    large = [cell for cell, number in numbers.items() if abs(number) > _LARGEST_LIKERT]
    if not large or 5 * sum(counts[cell] for cell in large) > counts.total():
        return None
    usual = max(abs(number) for number in numbers.values() if abs(number) <= _LARGEST_LIKERT)
    return large[0] if min(abs(numbers[cell]) for cell in large) > 2 * usual else None


def _averaged(
    name: str, cells: tuple[str, ...], numbers: dict[str, float], pictures: Indices
) -> Scale:
    """Means round to whole grades, or to tenths where the ratings are fractions of one."""
    ratings = np.array([numbers.get(cell, np.nan) for cell in cells])
    answers = np.bincount(pictures, ~np.isnan(ratings))
    means = np.bincount(pictures, np.nan_to_num(ratings)) / np.maximum(answers, 1)
    fractions = all(abs(n) <= 1 for n in numbers.values()) and any(n % 1 for n in numbers.values())
    steps = 10 if fractions else 1
    rounded = np.floor((means * steps).round(6) + 0.5) / steps
    values, places = np.unique(rounded[answers > 0], return_inverse=True)
    given = np.full(len(means), UNRATED)
    given[answers > 0] = places
    return Scale(name, tuple(f"{value:.15g}" for value in values), given, means)


def _voted(name: str, cells: tuple[str, ...], pictures: Indices) -> Scale:
    """The commonest answer wins. A picture whose answers tie teaches this scale nothing."""
    commonest: dict[str, str] = {}
    spelling = {
        cell: commonest.setdefault(same(cell).rstrip(".\u3002"), " ".join(cell.split()))
        for cell, _ in Counter(filter(None, cells)).most_common()
    }
    votes: list[Counter[str]] = [Counter() for _ in range(pictures.max() + 1)]
    for picture, cell in zip(pictures, cells, strict=True):
        if cell:
            votes[picture][spelling[cell]] += 1
    winners = [_winner(answers) for answers in votes]
    places = {grade: n for n, grade in enumerate(sorted(set(winners) - {""}, key=same))}
    given = np.array([places.get(winner, UNRATED) for winner in winners])
    return Scale(name, tuple(places), given, None)


def _winner(answers: Counter[str]) -> str:
    (first, most), (_, next_most), *_ = [*answers.most_common(2), ("", 0), ("", 0)]
    return first if most > next_most else ""
