"""Sparse tables of expected links, between tokens, words or prefixes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtwhy.arrays import Floats, Floats32, Ids, Ints
from mtwhy.kernel import kernel
from mtwhy.text.ragged import Ragged, offsets_of


@dataclass(frozen=True, eq=False)
class Counts:
    """Row `e` of `partners` lists the target items that source item `e` links to; `weights` says how much."""

    partners: Ragged
    weights: Floats32

    def __post_init__(self) -> None:
        ids, offsets = self.partners.ids, self.partners.offsets
        if (
            self.weights.dtype != np.float32
            or self.weights.shape != ids.shape
            or ids.ndim + offsets.ndim != 2
        ):
            raise ValueError("every partner needs one float32 weight")

    @classmethod
    def empty(cls, rows: int) -> "Counts":
        return cls(Ragged(np.empty(0, np.int32), np.zeros(rows + 1, np.int64)), np.empty(0, np.float32))

    @classmethod
    def stack(cls, parts: Sequence["Counts"]) -> "Counts":
        return cls(Ragged.join([p.partners for p in parts]), np.concatenate([p.weights for p in parts]))

    def filled_rows(self) -> tuple[Ids, "Counts"]:
        """The rows that have a partner, and the table of those alone."""
        rows = np.flatnonzero(self.partners.lengths)
        offsets = self.partners.offsets[np.append(rows, len(self.partners))]
        return rows.astype(np.int32), Counts(Ragged(self.partners.ids, offsets), self.weights)

    def merged(self, row_classes: Ids, column_classes: Ids, classes: int) -> "Counts":
        """The table summed over classes of rows and of columns, which are numbered below `classes`."""
        ids = self.partners.ids
        if len(row_classes) != len(self.partners):
            raise ValueError("every row needs a class")
        require_below(ids, len(column_classes))
        require_below(column_classes, classes)
        # One spare entry, because the kernel writes a partner before it knows whether it is new.
        partners, weights = np.empty(len(ids) + 1, np.int32), np.empty(len(ids), np.float32)
        rows, starts = grouped(row_classes, classes)
        offsets = np.zeros_like(starts)
        _merge(
            rows,
            starts,
            self.partners.offsets,
            ids,
            self.weights,
            column_classes,
            offsets,
            partners,
            weights,
            totals=np.zeros(classes),
            last_met=np.zeros(classes, np.int32),
        )
        return Counts(Ragged(partners[: offsets[-1]].copy(), offsets), weights[: offsets[-1]].copy())


def require_below(ids: Ids, limit: int) -> None:
    if ids.min(initial=0) < 0 or ids.max(initial=-1) >= limit:
        raise ValueError(f"ids must lie between 0 and {limit}")


def grouped(ids: Ids, limit: int) -> tuple[Ints, Ints]:
    """Positions in order of their id, and where each id's positions start."""
    require_below(ids, limit)
    starts = offsets_of(np.bincount(ids, minlength=limit))
    positions = np.empty(len(ids), np.int64)
    _group(ids, starts[:-1].copy(), positions)
    return positions, starts


@kernel
def _group(ids: Ids, cursors: Ints, positions: Ints) -> None:
    for position in range(len(ids)):
        positions[cursors[ids[position]]] = position
        cursors[ids[position]] += 1


@kernel
def _merge(
    rows: Ints,
    starts: Ints,
    offsets: Ints,
    columns: Ids,
    weights: Floats32,
    classes: Ids,
    merged: Ints,
    partners: Ids,
    sums: Floats32,
    totals: Floats,
    last_met: Ids,
) -> None:
    size = 0
    for group in range(len(starts) - 1):
        for k in range(starts[group], starts[group + 1]):
            for entry in range(np.uint64(offsets[rows[k]]), np.uint64(offsets[rows[k] + 1])):
                partner = np.uint32(classes[np.uint32(columns[entry])])
                partners[np.uint64(size)] = partner
                size += last_met[partner] <= group
                last_met[partner] = group + 1
                totals[partner] += weights[entry]
        for k in range(merged[group], size):
            sums[k], totals[partners[k]] = totals[partners[k]], 0
        merged[group + 1] = size
