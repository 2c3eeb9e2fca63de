"""A sparse table of word pairs, and the slot in it of every cell of every sentence pair's grid.

Both jobs go through the text source word by source word. That word's row then fits a dense array indexed
by target word, and a look-up is one read from the cache where a hash table would probe main memory.
"""

from dataclasses import dataclass

import numpy as np

from mtwhy.alignment.counts import grouped, require_below
from mtwhy.arrays import Ids, Ints
from mtwhy.kernel import kernel_with
from mtwhy.text.ragged import Ragged, offsets_of


@dataclass(frozen=True, eq=False)
class PairTable:
    """Row `e` of `partners` lists target words of source word `e`. A pair's slot is its flat index plus 1.

    Slot 0 stands for every pair that is not in the table.
    """

    partners: Ragged

    @classmethod
    def of(cls, source: Ragged, target: Ragged, words: int) -> "PairTable":
        """Every two words that share a sentence pair. Ids must lie below `words`."""
        arguments = (*_occurrences(source, target, words), source.rows, target.ids, target.offsets)
        offsets = _list_partners(*arguments, np.empty(0, np.int32))
        partners = np.empty(offsets[-1], np.int32)
        _list_partners(*arguments, partners)
        return cls(Ragged(partners, offsets))

    def __len__(self) -> int:
        """The number of slots."""
        return len(self.partners.ids) + 1

    def slots(self, source: Ragged, target: Ragged) -> Ids:
        """Each pair's grid of shape (source words, target words), flattened and laid end to end."""
        known = len(self.partners)
        words = max(known, source.ids.max(initial=0) + 1, target.ids.max(initial=0) + 1)
        rows = source.rows
        cells = offsets_of(target.lengths[rows])
        slots = np.empty(cells[-1], np.int32)
        _look_up(
            *_occurrences(source, target, int(words)),
            target.offsets[rows],
            target.ids,
            self.partners.ids,
            np.pad(self.partners.offsets, (0, words - known), "edge"),
            cells,
            slots,
        )
        return slots


def _occurrences(source: Ragged, target: Ragged, words: int) -> tuple[Ints, Ints]:
    """Source tokens grouped by word, and where each word's group starts."""
    if len(source) != len(target):
        raise ValueError(f"{len(source)} source sentences but {len(target)} target sentences")
    require_below(target.ids, words)
    return grouped(source.ids, words)


@kernel_with(allocates=True)
def _list_partners(
    tokens: Ints, starts: Ints, rows: Ints, target: Ids, target_offsets: Ints, partners: Ids
) -> Ints:
    """Returns the rows' offsets, and fills `partners` unless it is empty."""
    offsets = np.zeros(len(starts), np.int64)
    last_met = np.zeros(len(starts), np.int64)
    size = 0
    for word in range(len(starts) - 1):
        for token in tokens[starts[word] : starts[word + 1]]:
            for partner in target[target_offsets[rows[token]] : target_offsets[rows[token] + 1]]:
                if size < len(partners):
                    partners[size] = partner
                size += last_met[partner] <= word
                last_met[partner] = word + 1
        offsets[word + 1] = size
    return offsets


@kernel_with(allocates=True)
def _look_up(
    tokens: Ints,
    starts: Ints,
    target_starts: Ints,
    target: Ids,
    partners: Ids,
    partner_offsets: Ints,
    cells: Ints,
    slots: Ids,
) -> None:
    slot_of = np.zeros(len(starts), np.int32)
    for word in range(len(starts) - 1):
        if starts[word] == starts[word + 1]:
            continue
        for entry in range(partner_offsets[word], partner_offsets[word + 1]):
            slot_of[partners[entry]] = entry + 1
        for token in tokens[starts[word] : starts[word + 1]]:
            row, sentence = slots[cells[token] : cells[token + 1]], target[target_starts[token] :]
            for j in range(len(row)):
                row[j] = slot_of[np.uint32(sentence[j])]
        for entry in range(partner_offsets[word], partner_offsets[word + 1]):
            slot_of[partners[entry]] = 0
