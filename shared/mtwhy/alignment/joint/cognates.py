"""Favours links between words that are spelt alike, in any alphabet."""

from collections.abc import Sequence

import numpy as np
from anyascii import anyascii

from mtwhy.alignment.joint.posteriors import padded
from mtwhy.arrays import Floats32, Ids, Ints
from mtwhy.bits import popcount
from mtwhy.kernel import subroutine

_LETTERS = 23
_SHORTEST = 4  # shorter words resemble each other by chance, so they must be the same
_CHANCE_LIKENESS = 0.4
_SOUND_ALIKE = bytes.maketrans(b"cqyjzw", b"kkiisv")
_APART = "§"  # in no word that has been brought to ASCII


def spellings(words: Sequence[str]) -> Ids:
    """One row for each word: its length (0 if short), its letters as a set of bits, and then in ASCII."""
    plain = _APART.join([word if word.isascii() else anyascii(word) for word in words]).lower()
    sounds = plain.replace("ph", "f").replace("th", "t").encode().translate(_SOUND_ALIKE, b"'")
    letters = np.array(sounds.split(_APART.encode())[: len(words)], f"S{_LETTERS}")
    lengths, spelt = np.strings.str_len(letters), letters.view(np.uint8).reshape(-1, _LETTERS)
    sets = np.bitwise_or.reduce((spelt > 0).astype(np.uint32) << (spelt & 31), axis=1)
    return np.column_stack([np.where(lengths < _SHORTEST, 0, lengths), sets, spelt]).astype(np.int32)


@subroutine
def favour_cognates(
    source: Ids, target: Ids, spelt: Ids, bonus: float, places: Ints, forward: Floats32, reverse: Floats32
) -> None:
    """Multiplies one pair's emissions by up to 1 + `bonus`. `places` is 256 zeros, and is left so.

    Likeness is the longest common subsequence (bit-parallel: Hyyrö 2004) over the longer word's length.
    """
    height, width = padded(len(source)), padded(len(target))
    for i in range(len(source)):
        e = np.uint32(source[i])
        length = np.int64(spelt[e, 0])
        for k in range(length):
            places[spelt[e, k + 2]] |= 1 << k
        for j in range(len(target)):
            f = np.uint32(target[j])
            other = np.int64(spelt[f, 0])
            # Most pairs are ruled out by the letters that one of the two lacks.
            own, others = np.uint32(spelt[e, 1]), np.uint32(spelt[f, 1])
            most = min(
                length - popcount(np.uint64(own & ~others)), other - popcount(np.uint64(others & ~own))
            )
            if e == f:
                likeness = 1.0
            elif most <= _CHANCE_LIKENESS * max(length, other):
                continue
            else:
                unmatched = -1
                for k in range(other):
                    matched = unmatched & places[spelt[f, np.uint64(k + 2)]]
                    unmatched = (unmatched + matched) | (unmatched - matched)
                likeness = popcount(np.uint64(~unmatched)) / max(length, other)
            factor = 1 + bonus * (max(likeness - _CHANCE_LIKENESS, 0) * (1 / (1 - _CHANCE_LIKENESS))) ** 2
            forward[np.uint64(j * height + i)] *= factor
            reverse[np.uint64(i * width + j)] *= factor
        for k in range(length):
            places[spelt[e, k + 2]] = 0
