"""Which token of one output is which of the other: in place, moved, or reworded."""

import numpy as np

from mtwhy.explanation.causes.table import NO_STEP, step_of
from mtwhy.explanation.causes.tokens import LOOP, Tokens
from mtwhy.kernel import subroutine, subroutine_with

# Two outputs of 8,000 tokens each. Longer ones have no anchors, and their words pair as moved.
_MOST_CELLS = 64_000_000
_MATCH_IS_BEST, _EXTENDS_RUN, _SKIP_LEFT = 1, 2, 4
_RUN_BONUS = 4
_NEARBY = 3
FORMATTING = step_of("formatting")
SURE_LINK = 0.3


@subroutine
def pair_tokens(left: Tokens, right: Tokens) -> None:
    _anchor(left, right)
    _number_sites(left)
    _number_sites(right)
    _pair_moved(left, right, False)
    scrambled = _is_scrambled(left, right)
    _pair_moved(left, right, scrambled)
    _mark_respelt(left, right)
    _pair_reworded(left, right, scrambled)


@subroutine
def site_end(tokens: Tokens, start: int) -> int:
    """The next anchor at or after `start`, or the end."""
    while start < len(tokens) and not tokens[start].anchor:
        start += 1
    return start


@subroutine
def is_free(tokens: Tokens, i: int) -> bool:
    return bool(tokens[i].partner < 0 and tokens[i].step == NO_STEP)


@subroutine_with(allocates=True)
def _anchor(left: Tokens, right: Tokens) -> None:
    """A common subsequence that prefers content words and unbroken runs, and a first copy to its echo."""
    if len(left) * len(right) > _MOST_CELLS:
        return
    trace = np.empty((len(left), len(right)), np.uint8)
    best, ending = np.zeros(len(right) + 1, np.int64), np.zeros(len(right) + 1, np.int64)
    for i in range(len(left)):
        diagonal = run = 0
        for j in range(len(right)):
            match, flags = 0, _SKIP_LEFT if best[j + 1] > best[j] else 0
            skip = max(best[j + 1], best[j])
            if left[i].key == right[j].key and abs(left[i].echo - right[j].echo) < LOOP:
                extends = run > 0 and run + _RUN_BONUS >= diagonal
                match = (run + _RUN_BONUS if extends else diagonal) + (10 if left[i].content else 6)
                match -= 2 * (left[i].echo != right[j].echo)
                flags |= (_EXTENDS_RUN if extends else 0) | (_MATCH_IS_BEST if match > skip else 0)
            trace[i, j] = flags
            diagonal, run = best[j + 1], ending[j + 1]
            best[j + 1], ending[j + 1] = max(match, skip), match
    i, j, in_run = len(left) - 1, len(right) - 1, False
    while i >= 0 and j >= 0:
        if in_run or trace[i, j] & _MATCH_IS_BEST:
            left[i].partner, right[j].partner, left[i].anchor, right[j].anchor = j, i, True, True
            in_run = trace[i, j] & _EXTENDS_RUN != 0
            i, j = i - 1, j - 1
        elif trace[i, j] & _SKIP_LEFT:
            i -= 1
        else:
            j -= 1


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
        if left[i].partner >= 0 or left[i].echo == LOOP:
            continue
        chosen, chosen_rank = -1, -1e9
        for j in range(len(right)):
            if right[j].key != left[i].key or right[j].partner >= 0 or right[j].echo == LOOP:
                continue
            in_run = (i > 0 and left[i - 1].moved and left[i - 1].partner == j - 1) or (
                i + 1 < len(left) and left[i + 1].moved and left[i + 1].partner == j + 1
            )
            same_link = left[i].link >= 0 and left[i].link == right[j].link
            distance = abs(left[i].site - right[j].site)
            if (
                scrambled
                or in_run
                or left[i].content
                or (left[i].word and (same_link or distance <= _NEARBY))
            ):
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
            if not left[i].word or not is_free(left, i) or left[i].echo == LOOP:
                continue
            chosen, nearest = -1, 1 << 30
            for j in range(len(right)):
                if not right[j].word or not is_free(right, j) or right[j].echo == LOOP:
                    continue
                distance = abs(left[i].site - right[j].site)
                if stage == 0:
                    alike = left[i].stem == right[j].stem and left[i].key != right[j].key
                else:
                    sure = min(left[i].strength, right[j].strength) > SURE_LINK
                    alike = stage == 2 or (sure and left[i].link == right[j].link)
                in_reach = distance == 0 or scrambled or left[i].content or right[j].content
                if alike and in_reach and distance < nearest:
                    chosen, nearest = j, distance
            if chosen >= 0:
                _pair(left, right, i, chosen, nearest > 0)
