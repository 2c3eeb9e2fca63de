"""What a post-edit teaches beyond which words were edited: how each was, and what the editor wrote."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import numpy as np

from mtwhy.arrays import Floats, Ints
from mtwhy.neural.pairs import Subwords

MOVED, REPLACED, BEFORE_A_GAP = range(3)
EDIT_KINDS = 3


def edit_kinds(outputs: Sequence[str], post_edits: Sequence[str], edited: Floats) -> Floats:
    """For each word of the outputs, a row that marks its kinds of edit. They cost TER different amounts."""
    kinds, first = np.zeros((len(edited), EDIT_KINDS)), 0
    for output, post_edit in zip(outputs, post_edits, strict=True):
        words, wanted = (text.lower().split(" ") if text else [] for text in (output, post_edit))
        is_edited = edited[first : first + len(words)] > 0
        unplaced = Counter(wanted) - Counter(np.array(words, object)[~is_edited])
        for place in np.flatnonzero(is_edited).tolist():
            kinds[first + place, MOVED if unplaced[words[place]] > 0 else REPLACED] = 1
            unplaced[words[place]] -= 1
        for own, theirs in _differences(words, wanted):
            if words and len(theirs) > len(own):
                kinds[first + max(own.stop - 1, 0), BEFORE_A_GAP] = 1
        first += len(words)
    return kinds


def replacements(outputs: Subwords, post_edits: Subwords) -> Ints:
    """For each token of the outputs, the id of the one that the editor wrote in its place; or -1."""
    written = np.full(len(outputs.ids), -1)
    for text in range(len(outputs.offsets) - 1):
        places, wanted = outputs.places(text), post_edits.ids[post_edits.places(text)]
        for own, theirs in _differences(outputs.ids[places].tolist(), wanted.tolist()):
            if own and theirs:
                written[places[own]] = wanted[theirs][np.arange(len(own)) * len(theirs) // len(own)]
    return written


def _differences(one: Sequence[object], two: Sequence[object]) -> Iterator[tuple[range, range]]:
    for change, start, stop, other_start, other_stop in SequenceMatcher(None, one, two).get_opcodes():
        if change != "equal":
            yield range(start, stop), range(other_start, other_stop)
