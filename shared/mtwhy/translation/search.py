"""Beam search over translation options (Koehn 2004), with recombination, future costs and n-best lists.

It knows three kinds of score: one that an option has by itself; n-gram models over streams of tokens that
options emit, such as words, tags or tuples; and the order of options in the source.
"""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from mtwhy.arrays import Floats, Ints
from mtwhy.kernel import kernel_with
from mtwhy.lm.model import END, LanguageModel, advance
from mtwhy.text.ragged import Ragged, offsets_of

MONOTONE, SWAP, DISCONTINUOUS = range(3)
MAX_DISTORTION = 60
"""Words covered beyond the first gap are the bits of one integer."""
# How many expansions are scored in full for each hypothesis that a stack keeps.
_TRIES = 6
_MIX = 0x2545F4914F6CDD1D

Records: TypeAlias = Any
_OPTION = np.dtype(
    [
        ("start", "i8"),
        ("end", "i8"),
        ("score", "f8"),
        ("estimate", "f8"),
        ("reordering", "f8", 6),
        ("context", "i8"),
    ]
)
# A node is a hypothesis with all those recombined into it; an arc is one way into it.
_NODE = np.dtype(
    [
        ("score", "f8"),
        ("outlook", "f8"),
        ("gap", "i8"),
        ("beyond", "i8"),
        ("option", "i8"),
        ("arc", "i8"),
        ("key", "i8"),
    ]
)
_ARC = np.dtype([("score", "f8"), ("origin", "i8"), ("option", "i8"), ("next", "i8")])


@dataclass(frozen=True, eq=False)
class LanguageModelStream:
    model: LanguageModel
    tokens: Ragged
    """For each option, in the model's ids."""
    weight: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Options:
    """The ways to translate spans of some sentences. Every word needs an option of its own."""

    lengths: Ints
    """Of the sentences."""
    sentence: Ints
    start: Ints
    end: Ints
    score: Floats
    """The weighted features that need no context."""
    reordering: Floats
    """Shape (options, 6), weighted: by orientation to the option before, then to the one after."""
    streams: Sequence[LanguageModelStream]


@dataclass(frozen=True, eq=False)
class Derivations:
    """Each sentence's best, best first."""

    sentence: Ints
    options: Ragged
    """In target order."""
    score: Floats


def search(
    options: Options, distortion_weight: float, distortion_limit: int, beam: int, table_limit: int, count: int
) -> Derivations:
    """`distortion_weight` multiplies minus the words skipped; a span keeps its `table_limit` best options."""
    size, streams = len(options.sentence), options.streams
    if (
        not streams
        or any(len(stream.tokens) != size for stream in streams)
        or min(beam, table_limit, count) < 1
    ):
        raise ValueError("the search needs a stream with tokens for every option, and positive limits")
    if (
        (options.start < 0)
        | (options.start >= options.end)
        | (options.end > options.lengths[options.sentence])
    ).any():
        raise ValueError("an option lies outside its sentence")
    table = np.zeros(size, _OPTION)
    for field in "start", "end", "score", "reordering":
        table[field] = getattr(options, field)
    table["estimate"] = options.score + sum(
        s.weight * s.model.log_probabilities(s.tokens, sentences=False) for s in streams
    )
    if options.reordering.any():  # what comes next then depends on these too
        table["context"] = (
            np.ascontiguousarray(options.reordering[:, 3:]).view(np.int64) @ [_MIX, 3, 7] + options.start
        )
    order = np.lexsort((-table["estimate"], options.end, options.start, options.sentence))
    spans = np.column_stack([options.sentence, options.start, options.end])[order]
    opens = np.diff(spans, axis=0, prepend=-1).any(axis=1)
    order = order[np.arange(size) - np.maximum.accumulate(opens * np.arange(size)) < table_limit]
    table = table[order]
    bounds = np.searchsorted(options.sentence[order], np.arange(len(options.lengths) + 1))

    walks = [stream.model.automaton for stream in streams]
    tokens = Ragged.join([stream.tokens.take(order) for stream in streams])
    # Lists of arrays would cost a reference count in the inner loop, and tuples a compilation per length.
    arcs, states = (_joined([getattr(walk, part) for walk in walks]) for part in ("arcs", "states"))
    places = np.array(
        [offsets_of([len(getattr(walk, part)) for walk in walks]) for part in ("arcs", "states")]
    )
    models = (
        arcs,
        states,
        places,
        np.array([stream.weight for stream in streams], float),
        tokens.ids,
        tokens.offsets,
    )
    starts, limit = np.array([walk.start for walk in walks]), min(distortion_limit, MAX_DISTORTION)
    found = []
    for sentence, length in enumerate(options.lengths.tolist()):
        lattice = _lattice(
            table,
            bounds[sentence],
            bounds[sentence + 1],
            length,
            models,
            starts,
            float(distortion_weight),
            limit,
            beam,
        )
        if lattice[2] < 0:
            raise ValueError("a source word has no option of its own")
        steps, sizes, scores = _best_paths(*lattice, count)
        found.append((np.full(len(scores), sentence), order[steps], sizes, scores))
    sentences, steps, sizes, scores = map(np.concatenate, zip(*found, strict=True))
    return Derivations(sentences, Ragged(steps.astype(np.int32), offsets_of(sizes)), scores)


def orientations(start: Ints, end: Ints, last_start: Ints, last_end: Ints) -> Ints:
    """Of each span to the one before it. A first span follows the span from -1 to 0."""
    return np.asarray(_orientation(start, end, last_start, last_end))


def _joined(tables: list[Records]) -> Records:
    return (
        tables[0]
        if len(tables) == 1
        else np.concatenate([t.view(np.uint8) for t in tables]).view(tables[0].dtype)
    )


@kernel_with(allocates=True)
def _orientation(start: Any, end: Any, last_start: Any, last_end: Any) -> Any:
    return DISCONTINUOUS - 2 * (start == last_end) - (end == last_start)


@kernel_with(allocates=True)
def _index_spans(
    table: Records, first: int, last: int, length: int, limit: int
) -> tuple[Ints, Floats, Floats]:
    """Each span's best option, by start and size; and future scores of short spans and of the rest."""
    longest = 1
    for o in range(first, last):
        longest = max(longest, table[o].end - table[o].start)
    best, short, rest = (
        np.full((length, longest + 1), -1),
        np.full((length + 1, limit + 2), -np.inf),
        np.full(length + 1, -np.inf),
    )
    for o in range(last - 1, first - 1, -1):
        best[table[o].start, table[o].end - table[o].start] = o
    rest[length] = short[length, 0] = 0.0
    for start in range(length - 1, -1, -1):
        short[start, 0] = 0.0
        for size in range(1, min(longest, length - start) + 1):
            if best[start, size] >= 0:
                estimate = table[best[start, size]].estimate
                rest[start] = max(rest[start], estimate + rest[start + size])
                for whole in range(size, limit + 2):
                    short[start, whole] = max(
                        short[start, whole], estimate + short[start + size, whole - size]
                    )
    return best, short, rest


@kernel_with(inline="always")
def _cover(gap: int, beyond: int, start: int, end: int) -> tuple[int, int]:
    """Coverage is the first uncovered word and a bit for each word from there on."""
    if start == gap:
        gap, beyond = end, beyond >> min(end - start, 63)
    else:
        beyond |= ((1 << (end - start)) - 1) << (start - gap)
    while beyond & 1:
        gap, beyond = gap + 1, beyond >> 1
    return gap, beyond


@kernel_with(inline="always")
def _future(gap: int, beyond: int, short: Floats, rest: Floats) -> float:
    total, opened, at = 0.0, gap, gap
    while beyond:
        if beyond & 1:
            total += short[opened, at - opened]
            opened = at + 1
        at, beyond = at + 1, beyond >> 1
    return float(total + rest[opened])


@kernel_with(inline="always")
def _placing(table: Records, before: int, option: int, distortion: float) -> float:
    """The score of an option's place after the option `before`, which is -1 at the start."""
    last_start, last_end = (table[before].start, table[before].end) if before >= 0 else (-1, 0)
    turn = _orientation(table[option].start, table[option].end, last_start, last_end)
    after = table[before].reordering[3 + turn] if before >= 0 else 0.0
    return float(table[option].reordering[turn] + after - distortion * abs(table[option].start - last_end))


@kernel_with(allocates=True)
def _lattice(
    table: Records,
    first: int,
    last: int,
    length: int,
    models: Any,
    starts: Ints,
    distortion: float,
    limit: int,
    beam: int,
) -> tuple[Records, Records, int]:
    """The nodes, the arcs and the final node. Stack `n` holds hypotheses that cover n words, and is filled
    from the most promising pairs of an earlier hypothesis and an option, as in cube pruning."""
    lm_arcs, lm_states, places, weights, ids, offsets = models
    best, short, rest = _index_spans(table, first, last, length, limit)
    tries, streams = _TRIES * beam, len(starts)
    nodes, arcs = np.empty(2 + length * beam + tries, _NODE), np.empty(1 + (length + 1) * tries, _ARC)
    states = np.empty((len(nodes), streams), np.int64)
    stacks, slots = np.ones(length + 2, np.int64), np.empty(4 * tries + 1, np.int64)
    root = nodes[0]
    root.score, root.gap, root.beyond, root.option, root.arc, stacks[0] = 0.0, 0, 0, -1, -1, 0
    for k in range(streams):
        states[0, k] = starts[k]
    arc_count = 0
    for covered in range(1, length + 1):
        queue = [(0.0, 0, 0, 0.0)][:0]  # minus the promise, the origin, the option, the future score
        for size in range(1, min(covered, best.shape[1] - 1) + 1):
            for origin in range(stacks[covered - size], stacks[covered - size + 1]):
                node = nodes[origin]
                last_end = table[node.option].end if node.option >= 0 else 0
                for start in range(max(node.gap, last_end - limit), min(length - size, last_end + limit) + 1):
                    if start > node.gap and start + size - node.gap > limit:  # the gap would be out of reach
                        break
                    option = best[start, size]
                    if option >= 0 and not node.beyond >> (start - node.gap) & ((1 << min(size, 62)) - 1):
                        gap, beyond = _cover(node.gap, node.beyond, start, start + size)
                        future = _future(gap, beyond, short, rest) - (
                            distortion * (start + size - gap) if beyond else 0.0
                        )
                        promise = (
                            node.score
                            + table[option].estimate
                            + _placing(table, node.option, option, distortion)
                        )
                        queue.append((-promise - future, origin, option, future))
        heapq.heapify(queue)
        bottom = top = stacks[covered]
        slots[:] = -1
        for _ in range(tries):
            if not queue:
                break
            cost, origin, option, future = heapq.heappop(queue)
            node, chosen = nodes[origin], table[option]
            placing = _placing(table, node.option, option, distortion)
            if (
                option + 1 < last
                and table[option + 1].start == chosen.start
                and table[option + 1].end == chosen.end
            ):
                change = (
                    table[option + 1].estimate
                    + _placing(table, node.option, option + 1, distortion)
                    - chosen.estimate
                    - placing
                )
                heapq.heappush(queue, (cost - change, origin, option + 1, future))
            gap, beyond = _cover(node.gap, node.beyond, chosen.start, chosen.end)
            score = node.score + chosen.score + placing
            key = ((gap * _MIX + beyond) * _MIX + chosen.end) * _MIX + chosen.context
            for k in range(streams):
                own_arcs, own_states = lm_arcs[places[0, k] : places[0, k + 1]], lm_states[places[1, k] :]
                state, row = states[origin, k], k * len(table) + option
                for t in range(offsets[row], offsets[row + 1] + (covered == length)):
                    gain, state = advance(
                        own_arcs, own_states, state, ids[t] + 0 if t < offsets[row + 1] else END
                    )
                    score += weights[k] * gain
                states[top, k], key = state, (key ^ key >> 29) * _MIX + state
            key = 0 if covered == length else key
            slot = (key * _MIX >> 33 & 0x3FFFFFFF) % len(slots)
            while slots[slot] >= 0 and nodes[slots[slot]].key != key:
                slot = (slot + 1) % len(slots)
            if slots[slot] < 0:
                slots[slot], new = top, nodes[top]
                new.score, new.gap, new.beyond, new.arc, new.key = -np.inf, gap, beyond, -1, key
                top += 1
            # A node's arcs are a chain with the best one first.
            target, arc = nodes[slots[slot]], arcs[arc_count]
            arc.score, arc.origin, arc.option = score, origin, option
            if score > target.score or target.arc < 0:
                arc.next, target.arc, target.score, target.outlook, target.option = (
                    target.arc,
                    arc_count,
                    score,
                    score + future,
                    option,
                )
            else:
                arc.next, arcs[target.arc].next = arcs[target.arc].next, arc_count
            arc_count += 1
        stacks[covered + 1] = _prune(nodes, states, bottom, top, beam)
    return nodes, arcs, stacks[length] if stacks[length + 1] > stacks[length] else -1


@kernel_with(allocates=True)
def _prune(nodes: Records, states: Ints, bottom: int, top: int, beam: int) -> int:
    """Moves the stack's best hypotheses to its bottom, and returns where they end."""
    if top - bottom <= beam:
        return top
    leaders = [nodes[n].outlook for n in range(bottom, bottom + beam)]
    heapq.heapify(leaders)
    for n in range(bottom + beam, top):
        heapq.heappushpop(leaders, nodes[n].outlook)
    kept = bottom
    for n in range(bottom, top):
        if nodes[n].outlook >= leaders[0] and kept < bottom + beam:
            nodes[kept] = nodes[n]
            for k in range(states.shape[1]):
                states[kept, k] = states[n, k]
            kept += 1
    return kept


@kernel_with(allocates=True)
def _best_paths(nodes: Records, arcs: Records, final: int, count: int) -> tuple[Ints, Ints, Floats]:
    """Each path leaves a better one at some node by another arc, then follows the best arcs to the root."""
    steps, sizes, scores = [0][:0], [0][:0], [0.0][:0]
    taken = [(0, 0)][:0]  # an option, and the entry of the one after it in the target
    queue = [(-nodes[final].score, nodes[final].arc, -1, False)]
    while queue and len(scores) < count:
        cost, arc, after, aside = heapq.heappop(queue)
        while arc >= 0:
            other = -1 if aside or count == 1 else arcs[arc].next
            while other >= 0:
                heapq.heappush(queue, (cost + arcs[arc].score - arcs[other].score, other, after, True))
                other = arcs[other].next
            taken.append((arcs[arc].option, after))
            arc, after, aside = nodes[arcs[arc].origin].arc, len(taken) - 1, False
        sizes.append(0)
        scores.append(-cost)
        while after >= 0:
            option, after = taken[after]
            steps.append(option)
            sizes[-1] += 1
    return np.array(steps), np.array(sizes), np.array(scores)
