"""Favours links between words that are spelt alike, in any alphabet."""

from collections.abc import Sequence

import numpy as np
from anyascii import anyascii

from mtwhy.alignment.joint.posteriors import padded
from mtwhy.arrays import Bytes, Floats32, Ids, Ints
from mtwhy.kernel import subroutine

_LETTERS = 23
_SHORTEST = 4  # shorter words resemble each other by chance, so they must be the same
_CHANCE_LIKENESS = 0.4
_SOUND_ALIKE = bytes.maketrans(b"cqyjzw", b"kkiisv")
_APART = "§"  # in no word that has been brought to ASCII


def spellings(words: Sequence[str]) -> Bytes:
    """One row for each word: its length, then its letters in ASCII."""
    plain = _APART.join([word if word.isascii() else anyascii(word) for word in words]).lower()
    sounds = plain.replace("ph", "f").replace("th", "t").encode().translate(_SOUND_ALIKE, b"'")
    letters = np.array(sounds.split(_APART.encode())[: len(words)], f"S{_LETTERS}")
    lengths = np.strings.str_len(letters).astype(np.uint8)
    return np.column_stack([lengths, letters.view(np.uint8).reshape(-1, _LETTERS)])


@subroutine
def favour_cognates(
    source: Ids, target: Ids, spelt: Bytes, bonus: float, places: Ints, forward: Floats32, reverse: Floats32
) -> None:
    """Multiplies one pair's emissions by up to 1 + `bonus`. `places` is 256 zeros, and is left so.

    Likeness is the longest common subsequence (bit-parallel: Hyyrö 2004) over the longer word's length.
    """
    height, width = padded(len(source)), padded(len(target))
    for i in range(len(source)):
        e = np.uint32(source[i])
        length = np.int64(spelt[e, 0])
        for k in range(length):
            places[spelt[e, k + 1]] |= 1 << k
        for j in range(len(target)):
            f = np.uint32(target[j])
            other = np.int64(spelt[f, 0])
            if e == f:
                likeness = 1.0
            elif min(length, other) < _SHORTEST:
                continue
            else:
                unmatched = -1
                for k in range(other):
                    matched = unmatched & places[spelt[f, np.uint64(k + 1)]]
                    unmatched = (unmatched + matched) | (unmatched - matched)
                common, bits = 0, ~unmatched
                while bits:
                    common, bits = common + 1, bits & (bits - 1)
                likeness = common / max(length, other)
            factor = 1 + bonus * (max(likeness - _CHANCE_LIKENESS, 0) * (1 / (1 - _CHANCE_LIKENESS))) ** 2
            forward[np.uint64(j * height + i)] *= factor
            reverse[np.uint64(i * width + j)] *= factor
        for k in range(length):
            places[spelt[e, k + 1]] = 0
