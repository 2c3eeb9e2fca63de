"""Outputs with their references, tokenised once for all the metrics that score them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from mtwhy.arrays import Bools, Floats, Ints
from mtwhy.metrics.tokenisers import Tokeniser
from mtwhy.text.characters import code_points, split_chunks
from mtwhy.text.ragged import Ragged, offsets_of, select_runs


class TokenisedLines:
    """Lines of which those from `first_reference` on are references."""

    def __init__(self, lines: list[str], first_reference: int) -> None:
        self.lines, self.first_reference = lines, first_reference
        self._chunks: dict[bool, tuple[Ragged, list[str]]] = {}
        self._tokens: dict[Tokeniser, tuple[Ragged, list[str]]] = {}

    @cached_property
    def characters(self) -> Ragged:
        return code_points(self.lines)

    def tokens(self, tokeniser: Tokeniser) -> tuple[Ragged, list[str]]:
        """Every line's tokens, and the form of each id."""
        if tokeniser not in self._tokens:
            self._tokens[tokeniser] = self._tokenise(tokeniser)
        return self._tokens[tokeniser]

    def _tokenise(self, tokeniser: Tokeniser) -> tuple[Ragged, list[str]]:
        """Sees each line as pieces (its chunks, or else the whole line), and splits each piece once."""
        if tokeniser.splits_han not in self._chunks:
            self._chunks[tokeniser.splits_han] = split_chunks(self.characters, tokeniser.splits_han)
        text, chunks = self._chunks[tokeniser.splits_han]
        needs_line = tokeniser.needs_line
        whole = [row for row, line in enumerate(self.lines) if needs_line(line)] if needs_line else []
        pieces = tokeniser.split_chunks(chunks) if len(whole) < len(self.lines) else []
        if whole:
            numbers = np.arange(len(whole) + 1)
            rows = np.arange(len(text))
            rows[whole] = len(text) + numbers[:-1]
            unsplit = Ragged((len(pieces) + numbers[:-1]).astype(np.int32), numbers)
            text = Ragged.join([text, unsplit]).take(rows)
            pieces += [tokeniser.split_line(self.lines[row]) for row in whole]
        ids = text.ids.astype(np.int64)
        if tokeniser.splits_references_twice:
            ids[text.offsets[self.first_reference] :] += len(pieces)
            pieces += tokeniser.split_chunks(pieces)
        tokens, forms = split_chunks(code_points(pieces))
        positions, offsets = select_runs(tokens.offsets, ids)
        return Ragged(tokens.ids[positions], offsets[text.offsets]), forms


class TokenisedBatch(TokenisedLines):
    """The outputs come first in `lines`. `references[i]` lists the rows of output i's references.

    A pair is an output with one of its references; pairs are in the order of `references.ids`.
    """

    def __init__(self, outputs: Sequence[str], references: Sequence[Sequence[str]], segments: Ints) -> None:
        if len(segments) != len(outputs):
            raise ValueError(f"{len(outputs)} outputs but {len(segments)} segments")
        chosen = sorted(set(segments.tolist()))
        places = np.searchsorted(chosen, segments)
        texts = [reference[segment] for segment in chosen for reference in references]
        present = present_references(texts, len(references))
        kept = np.flatnonzero(present)
        super().__init__([*outputs, *map(texts.__getitem__, kept.tolist())], len(outputs))
        rows = np.arange(len(outputs), len(self.lines), dtype=np.int32)
        self.references = Ragged(rows, offsets_of(present.sum(axis=1))).take(places)
        self.pair_outputs = self.references.rows
        self.pair_references = self.references.ids.astype(np.int64)

    def best_pairs(self, *costs: Floats | Ints) -> Ints:
        """For each output, its pair of least cost. Later costs break ties, and then the references' order."""
        if len(self.pair_outputs) == len(self.references):
            return self.pair_outputs
        return np.lexsort((*costs[::-1], self.pair_outputs))[self.references.offsets[:-1]]


def present_references(texts: Sequence[str], per_segment: int) -> Bools:
    """Which references count, shape (segments, references), from their texts segment by segment.

    A blank one is absent. Where all are blank the first counts, as an empty sentence.
    """
    present = np.fromiter(map(bool, map(str.strip, texts)), np.bool_, len(texts)).reshape(-1, per_segment)
    present[:, 0] |= ~present.any(axis=1)
    return present
