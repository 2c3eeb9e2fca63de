"""The substitutions that recur within word choice, and their points."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import mode

import numpy as np

from mtwhy.arrays import Floats, Ints
from mtwhy.explanation.causes.table import STEP_REWORDS
from mtwhy.explanation.causes.tokens import TokenTable
from mtwhy.explanation.causes.whole_words import is_unspaced, widened
from mtwhy.metrics.measure import Measure
from mtwhy.results.causes import Substitution

_LONGEST = 4
_CANDIDATES = 40
_SHOWN = 15


def find_substitutions(baseline: TokenTable, system: TokenTable) -> Ints:
    """Short sites of word choice alone. A row is a segment, then a start and an end in each output."""
    before, after = _short_sites(baseline), _short_sites(system)
    sites, one, two = np.intersect1d(before[:, 0], after[:, 0], assume_unique=True, return_indices=True)
    return np.column_stack([sites >> 32, before[one, 1:], after[two, 1:]])


def _short_sites(output: TokenTable) -> Ints:
    tokens, edited = output.tokens, ~output.tokens["anchor"]
    sites, first, sizes = np.unique(
        (output.rows << 32 | tokens["site"])[edited], return_index=True, return_counts=True
    )
    others = np.append(0, np.cumsum((~STEP_REWORDS[tokens["step"]] | tokens["moved"])[edited]))
    found = np.column_stack([sites, tokens["start"][edited][first], tokens["end"][edited][first + sizes - 1]])
    return np.asarray(found[(sizes <= _LONGEST) & (others[first + sizes] == others[first])])


def _recurring(
    rows: list[list[int]], texts: tuple[Sequence[str], Sequence[str]]
) -> dict[tuple[str, str], list[int]]:
    """The rows of each substitution that occurs three times or more, the most frequent first."""
    places: dict[tuple[str, str], list[int]] = defaultdict(list)
    for row, (segment, start, end, other_start, other_end) in enumerate(rows):
        before, after = texts[0][segment][start:end], texts[1][segment][other_start:other_end]
        places[before.lower(), after.lower()].append(row)
    recurring = [pair for pair in places if len(places[pair]) > 2]
    return {
        pair: places[pair] for pair in sorted(recurring, key=lambda pair: (-len(places[pair]), sorted(pair)))
    }


def _in_whole_words(row: list[int], texts: tuple[Sequence[str], Sequence[str]]) -> list[int]:
    """Both sides grow alike, by the characters that they share, so that only the substitution differs."""
    segment, start, end, other_start, other_end = row
    one, two = texts[0][segment], texts[1][segment]
    (first, last), (other_first, other_last) = widened(one, start, end), widened(two, other_start, other_end)
    left = _in_common(
        one[:start][::-1], two[:other_start][::-1], max(start - first, other_start - other_first)
    )
    right = _in_common(one[end:], two[other_end:], max(last - end, other_last - other_end))
    return [segment, start - left, end + right, other_start - left, other_end + right]


def _in_common(one: str, two: str, most: int) -> int:
    """How many characters both begin with."""
    return max(count for count in range(min(most, len(one), len(two)) + 1) if one[:count] == two[:count])


def _without_overlaps(rows: list[list[int]]) -> list[list[int]]:
    """Two sites can have grown into one word. The first stays."""
    kept: list[list[int]] = []
    for row in rows:
        if not kept or row[0] != kept[-1][0] or (row[1] >= kept[-1][2] and row[3] >= kept[-1][4]):
            kept.append(row)
    return kept


def recurring_substitutions(
    sites: Ints,
    texts: tuple[Sequence[str], Sequence[str]],
    statistics: tuple[Floats, Floats],
    metric: Measure,
    rescore: Callable[[Sequence[str], Ints], Floats],
) -> list[Substitution]:
    """Points are the mean of making a substitution in the baseline and of undoing it in the system.

    `texts` and `statistics` are the baseline's, then the system's.
    """
    rows = sites.tolist()
    places = _recurring(rows, texts)
    if any(is_unspaced(before + after) for before, after in places):
        found = sorted(row for own in list(places.values())[: 5 * _CANDIDATES] for row in own)
        rows = _without_overlaps([_in_whole_words(rows[row], texts) for row in found])
        places = _recurring(rows, texts)
    recurring = list(places)[:_CANDIDATES]
    changed: dict[tuple[int, int, int], str] = {}
    for number, pair in enumerate(recurring):
        for segment, *spans in (rows[row] for row in reversed(places[pair])):  # later first, so spans hold
            for side, (start, end, other_start, other_end) in enumerate((spans, spans[2:] + spans[:2])):
                text = changed.get((segment, number, side), texts[side][segment])
                changed[segment, number, side] = (
                    text[:start] + texts[1 - side][segment][other_start:other_end] + text[end:]
                )
    if not changed:
        return []
    keys = sorted(changed)
    segments, numbers, sides = np.array(keys).T.copy()
    both = np.stack(statistics)
    totals = np.tile(both.sum(axis=1, dtype=float), (len(recurring), 1, 1))
    np.add.at(
        totals, (numbers, sides), rescore([changed[key] for key in keys], segments) - both[sides, segments]
    )
    points = (metric.score(totals) - metric.score(both.sum(axis=1))) @ np.array([0.5, -0.5])

    def as_written(number: int, side: int) -> str:
        own = (rows[row] for row in places[recurring[number]])
        return str(mode(texts[side][row[0]][row[1 + 2 * side] : row[2 + 2 * side]] for row in own))

    return [
        Substitution(
            baseline=as_written(number, 0),
            output=as_written(number, 1),
            count=len(places[recurring[number]]),
            points=points[number],
            lines=list(dict.fromkeys(rows[row][0] + 1 for row in places[recurring[number]]))[:5],
        )
        for number in np.argsort(-np.abs(points), kind="stable")[:_SHOWN].tolist()
    ]
