"""Which token of one output is which of the other: in place, moved, or reworded."""

import numpy as np

from mtwhy.arrays import Bytes, Ints
from mtwhy.explanation.causes.table import NO_STEP, step_of
from mtwhy.explanation.causes.tokens import LOOP, Token, Tokens
from mtwhy.kernel import subroutine

# Two outputs of 8,000 tokens each. Longer ones have no anchors, and their words pair as moved.
_MOST_CELLS = 64_000_000
_MATCH_IS_BEST, _EXTENDS_RUN, _SKIP_LEFT = 1, 2, 4
_RUN_BONUS = 4
_NEARBY = 3
_LEAST_SHARED = 0.25  # of the content words
FORMATTING = step_of("formatting")
SURE_LINK = 0.3


def room_to_pair(lengths: Ints, other_lengths: Ints) -> tuple[Bytes, Ints]:
    """The `trace` and `scores` that `pair_tokens` needs for segments of these lengths."""
    cells, longest = (
        (lengths * other_lengths).max(initial=0),
        np.maximum(lengths, other_lengths).max(initial=0),
    )
    return np.empty(min(cells, _MOST_CELLS), np.uint8), np.empty((2, longest + 1), np.int64)


@subroutine
def pair_tokens(left: Tokens, right: Tokens, trace: Bytes, scores: Ints) -> None:
    _anchor(left, right, trace, scores[0], scores[1])
    _number_sites(left)
    _number_sites(right)
    _pair_moved(left, right, False)
    scrambled = _is_scrambled(left, right)
    _pair_moved(left, right, scrambled)
    _mark_respelt(left, right)
    _pair_reworded(left, right, scrambled)
    if _are_unrelated(left, right):
        _unpair_moved(left)
        _unpair_moved(right)


@subroutine
def site_end(tokens: Tokens, start: int) -> int:
    """The next anchor at or after `start`, or the end."""
    while start < len(tokens) and not tokens[start].anchor:
        start += 1
    return start


@subroutine
def is_free(token: Token) -> bool:
    return bool(token.partner < 0 and token.step == NO_STEP)


@subroutine
def _anchor(left: Tokens, right: Tokens, trace: Bytes, best: Ints, ending: Ints) -> None:
    """A common subsequence that prefers content words and unbroken runs, and a first copy to its echo."""
    if len(left) * len(right) > _MOST_CELLS:
        return
    width, one = np.uint64(len(right)), np.uint64(1)
    for j in range(width + one):
        best[j] = ending[j] = 0
    # Unsigned indices need no check for a negative value.
    for i in range(np.uint64(len(left))):
        token, diagonal, run, before = left[i], 0, 0, 0
        for j in range(width):
            above, other = best[j + one], right[j]
            match, flags, skip = 0, _SKIP_LEFT if above > before else 0, max(above, before)
            if token.key == other.key and abs(token.echo - other.echo) < LOOP:
                extends = run > 0 and run + _RUN_BONUS >= diagonal
                match = (run + _RUN_BONUS if extends else diagonal) + (10 if token.content else 6)
                match -= 2 * (token.echo != other.echo)
                flags |= (_EXTENDS_RUN if extends else 0) | (_MATCH_IS_BEST if match > skip else 0)
            trace[i * width + j] = flags
            diagonal, run, before = above, ending[j + one], max(match, skip)
            best[j + one], ending[j + one] = before, match
    row, column, in_run = len(left) - 1, len(right) - 1, False
    while row >= 0 and column >= 0:
        flags = trace[row * len(right) + column]
        if in_run or flags & _MATCH_IS_BEST:
            token, other = left[row], right[column]
            token.partner, other.partner, token.anchor, other.anchor = column, row, True, True
            in_run = flags & _EXTENDS_RUN != 0
            row, column = row - 1, column - 1
        elif flags & _SKIP_LEFT:
            row -= 1
        else:
            column -= 1


@subroutine
def _number_sites(tokens: Tokens) -> None:
    site = 0
    for i in range(len(tokens)):
        tokens[i].site = site
        site += tokens[i].anchor


@subroutine
def _pair(left: Tokens, right: Tokens, i: int, j: int, moved: bool) -> None:
    left[i].partner, right[j].partner, left[i].moved, right[j].moved = j, i, moved, moved


@subroutine
def _pair_moved(left: Tokens, right: Tokens, scrambled: bool) -> None:
    """Pairs equal tokens out of place. Function words and punctuation need a sign that it is no accident."""
    for i in range(len(left)):
        token = left[i]
        if token.partner >= 0 or token.echo == LOOP:
            continue
        chosen, chosen_rank = -1, -1e9
        for j in range(len(right)):
            other = right[j]
            if other.key != token.key or other.partner >= 0 or other.echo == LOOP:
                continue
            in_run = (i > 0 and left[i - 1].moved and left[i - 1].partner == j - 1) or (
                i + 1 < len(left) and left[i + 1].moved and left[i + 1].partner == j + 1
            )
            same_link = token.link >= 0 and token.link == other.link
            distance = abs(token.site - other.site)
            if scrambled or in_run or token.content or (token.word and (same_link or distance <= _NEARBY)):
                rank = 2.0 * in_run + same_link - distance / 1000
                if rank > chosen_rank:
                    chosen, chosen_rank = j, rank
        if chosen >= 0:
            _pair(left, right, i, chosen, True)


@subroutine
def _is_scrambled(left: Tokens, right: Tokens) -> bool:
    """Whether so little is in order that place says nothing about which words correspond."""
    paired = breaks = unpaired_words = 0
    previous = -1
    for i in range(len(left)):
        if left[i].partner < 0:
            unpaired_words += left[i].word
        else:
            paired += 1
            breaks += left[i].partner < previous
            previous = left[i].partner
    return breaks > 0 and (
        unpaired_words <= breaks or (breaks >= 2 and 3 * min(breaks, 4) * breaks >= paired)
    )


@subroutine
def _are_unrelated(left: Tokens, right: Tokens) -> bool:
    """Such texts share some words by chance, and it is no fault of word order that those stand elsewhere."""
    shared = own = others = 0
    for i in range(len(left)):
        token = left[i]
        own += token.content
        shared += token.content and token.partner >= 0 and token.stem == right[token.partner].stem
    for j in range(len(right)):
        others += right[j].content
    return shared + 1 < _LEAST_SHARED * min(own, others)


@subroutine
def _unpair_moved(tokens: Tokens) -> None:
    for i in range(len(tokens)):
        if tokens[i].moved:
            tokens[i].partner, tokens[i].moved = -1, False


@subroutine
def _mark_respelt(left: Tokens, right: Tokens) -> None:
    """Marks sites that hold the same letters, split another way."""
    i = j = 0
    while i < len(left) and j < len(right):
        i_end, j_end = site_end(left, i), site_end(right, j)
        letters = _free_letters(left[i:i_end])
        if letters and letters == _free_letters(right[j:j_end]):
            for site in (left[i:i_end], right[j:j_end]):
                for k in range(len(site)):
                    if site[k].partner < 0:
                        site[k].step = FORMATTING
        i, j = i_end + 1, j_end + 1


@subroutine
def _free_letters(tokens: Tokens) -> int:
    """Their letters' sum; 0 for one number, whose digits in another order are another number."""
    letters = count = numbers = 0
    for i in range(len(tokens)):
        if tokens[i].partner < 0:
            letters, count, numbers = letters + tokens[i].letters, count + 1, numbers + tokens[i].number
    return 0 if count == numbers == 1 else letters


@subroutine
def _pair_reworded(left: Tokens, right: Tokens, scrambled: bool) -> None:
    """Pairs forms of one stem, then translations of one source word, then in a scramble whatever is left."""
    for stage in range(3 if scrambled else 2):
        for i in range(len(left)):
            token = left[i]
            if not token.word or not is_free(token) or token.echo == LOOP:
                continue
            chosen, nearest = -1, 1 << 30
            for j in range(len(right)):
                other = right[j]
                if not other.word or not is_free(other) or other.echo == LOOP:
                    continue
                distance = abs(token.site - other.site)
                if stage == 0:
                    alike = token.stem == other.stem and token.key != other.key
                else:
                    sure = min(token.strength, other.strength) > SURE_LINK
                    alike = stage == 2 or (sure and token.link == other.link)
                in_reach = distance == 0 or scrambled or token.content or other.content
                if alike and in_reach and distance < nearest:
                    chosen, nearest = j, distance
            if chosen >= 0:
                _pair(left, right, i, chosen, nearest > 0)
