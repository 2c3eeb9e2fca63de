"""Text as code points, and its split at whitespace without a Python object per word."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from mtwhy.arrays import Bools, Bytes, Ids, Ints
from mtwhy.kernel import kernel
from mtwhy.text.ragged import Ragged, offsets_of

CODE_POINTS = 0x110000
_INNER, _SPACE, _ALONE = 0, 1, 2


def code_points(segments: Sequence[str]) -> Ragged:
    encoded = "".join(segments).encode("utf-32-le", "surrogatepass")
    lengths = np.fromiter(map(len, segments), np.int64, len(segments))
    # A read-only array would have every kernel compiled a second time.
    return Ragged(np.frombuffer(bytearray(encoded), np.int32), offsets_of(lengths))


def are_spaces(points: Ids) -> Bools:
    return np.asarray(_roles(False).take(points) == _SPACE)


def without_spaces(characters: Ragged) -> Ragged:
    kept, offsets = np.empty_like(characters.ids), np.zeros_like(characters.offsets)
    _drop_spaces(characters.ids, characters.offsets, _roles(False), kept, offsets)
    return Ragged(kept[: offsets[-1]], offsets)


def split_chunks(characters: Ragged, split_han: bool = False) -> tuple[Ragged, list[str]]:
    """What `str.split` gives, as ids and their forms. With `split_han`, common ideographs stand alone."""
    return _split(characters, _roles(split_han))


def split_at_spaces(segments: Sequence[str]) -> tuple[Ragged, list[str]]:
    """As `split_chunks`, but only a space or a tab parts words: a no-break space stays inside one."""
    roles = np.zeros(CODE_POINTS, np.uint8)
    roles[[ord(" "), ord("\t")]] = _SPACE
    return _split(code_points(segments), roles)


def _split(characters: Ragged, roles: Bytes) -> tuple[Ragged, list[str]]:
    points = characters.ids
    # A space can open one more chunk, and a lone character two.
    most = len(characters.offsets) + _sum_roles(points, roles)
    ids, offsets = np.empty(most, np.int32), np.zeros_like(characters.offsets)
    slots = np.full(1 << (2 * most - 1).bit_length(), -1, np.int32)
    spelling, spelt_at = np.empty(len(points) + most, np.int32), np.zeros(most + 1, np.int64)
    size = _split_chunks(points, characters.offsets, roles, slots, ids, offsets, spelling, spelt_at)
    forms = str(spelling[:size].data, "utf-32-le", "surrogatepass").split(" ")[:-1]
    return Ragged(ids[: offsets[-1]], offsets), forms


@cache
def _roles(split_han: bool) -> Bytes:
    roles = np.zeros(CODE_POINTS, np.uint8)
    roles[[point for point in range(0x3001) if chr(point).isspace()]] = _SPACE
    if split_han:
        roles[0x4E00:0x9FA6] = _ALONE
    return roles


@kernel
def _drop_spaces(points: Ids, offsets: Ints, roles: Bytes, kept: Ids, kept_offsets: Ints) -> None:
    count = 0
    for line in range(len(offsets) - 1):
        for at in range(offsets[line], offsets[line + 1]):
            point = np.uint32(points[np.uint64(at)])
            kept[np.uint64(count)] = point
            count += roles[point] != _SPACE
        kept_offsets[line + 1] = count


@kernel
def _sum_roles(points: Ids, roles: Bytes) -> int:
    total = 0
    for at in range(len(points)):
        total += roles[np.uint32(points[at])]
    return total


@kernel
def _split_chunks(
    points: Ids,
    offsets: Ints,
    roles: Bytes,
    slots: Ids,
    ids: Ids,
    id_offsets: Ints,
    spelling: Ids,
    spelt_at: Ints,
) -> int:
    """Writes the distinct chunks into `spelling`, each followed by a space, and returns their length."""
    size, count, distinct = len(slots), 0, 0
    for line in range(len(offsets) - 1):
        end, stop = offsets[line], offsets[line + 1]
        while end < stop:
            start, role = end, roles[points[end]]
            end += 1
            if role == _SPACE:
                continue
            digest = np.uint64(points[start])
            while role == _INNER and end < stop and roles[np.uint32(points[np.uint64(end)])] == _INNER:
                digest = digest * np.uint64(1_000_003) + np.uint64(points[np.uint64(end)])
                end += 1
            slot = np.int64((digest * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)) & (size - 1)
            length = end - start
            while slots[slot] >= 0:
                known, same = spelt_at[slots[slot]], 0
                while same < length and spelling[np.uint64(known + same)] == points[np.uint64(start + same)]:
                    same += 1
                if same == length and spelling[known + same] == 32:
                    break
                slot = (slot + 1) & (size - 1)
            if slots[slot] < 0:
                slots[slot], at = distinct, spelt_at[distinct]
                for k in range(length):
                    spelling[at + k] = points[start + k]
                spelling[at + length] = 32
                distinct += 1
                spelt_at[distinct] = at + length + 1
            ids[count] = slots[slot]
            count += 1
        id_offsets[line + 1] = count
    return int(spelt_at[distinct])
